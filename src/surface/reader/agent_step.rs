//! Reads the steps of CI jobs that run an agent, with the servers, hooks and plugins that they are given.

use super::ci_job::{self, Job};
use super::document::items_of;
use super::target::{Found, Pointee};
use super::{hook, plugin, prompt};
use crate::base::secret::{mask_credentials, mask_key};
use crate::base::text::{Safe, Span, Spanned, listed, path, reference, replace_ranges};
use crate::clients::{AGENT_ACTIONS, AGENT_PROGRAMS, AgentAction, ClientId, Trigger};
use crate::model::{Admits, ClientEndpoint, Exposure, FlawKind, Item, ItemKind, ModelText, Shell, Slot};
use crate::source::document::{self, Member, Node, Syntax, Value};
use crate::surface::candidate::Candidate;
use crate::surface::entry::{Entry, grade};

/// Arguments that leave an agent every command, with no sandbox.
const UNRESTRICTING: &[&str] = &[
    "--dangerously-skip-permissions",
    "bypassPermissions",
    "--dangerously-bypass-approvals-and-sandbox",
    "danger-full-access",
    "--yolo",
    "yolo",
    "--allow-all",
    "--allow-all-tools",
    "--force",
];
const TOOL_OPTIONS: &[&str] = &["--allowedTools", "--allowed-tools", "--allow-tool"];
const CONFIG_OPTIONS: &[&str] = &["--mcp-config", "--settings", "--additional-mcp-config"];
/// Past this many words, a script holds only the text of its prompt.
const MOST_ARGUMENTS: usize = 5000;
/// Words that may stand before the program of a command.
const LEADING_WORDS: &[&str] = &[
    "npx", "bunx", "pnpm", "dlx", "sudo", "env", "exec", "timeout", "time", "if", "then", "do", "else", "!", "bash",
    "sh",
];

/// Most workflows run no agent, and are not worth parsing.
pub(in crate::surface) fn may_run_agent(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    // In YAML, an escape can spell any name.
    AGENT_PROGRAMS.iter().flat_map(|(names, _)| *names).any(|name| lower.contains(name))
        || lower.contains("\\x")
        || lower.contains("\\u")
}

/// Whether a workflow that did not parse has an agent in it.
pub(in crate::surface) fn mentions_agent(text: &str) -> bool {
    AGENT_ACTIONS.iter().any(|action| text.contains(action.name)) || agent_command(text).is_some()
}

pub(in crate::surface) fn of_github(documents: &[Node]) -> Found {
    let mut found = Found::default();
    for workflow in documents {
        let jobs = workflow.all("jobs").flat_map(Node::members).map(|job| (&*job.key.text, &job.value));
        // A composite action has its steps under `runs`.
        for (name, job) in jobs.chain(workflow.all("runs").map(|runs| ("runs", runs))) {
            for step in job.all("steps").flat_map(Node::items) {
                of_github_step(name, Job { workflow, job }, step, &mut found);
            }
        }
    }
    found
}

fn of_github_step(job_name: &str, job: Job<'_>, node: &Node, found: &mut Found) {
    let action = node.text("uses").and_then(|uses| {
        let name = uses.text.split('@').next().unwrap_or_default().trim().trim_end_matches('/');
        Some((AGENT_ACTIONS.iter().find(|action| action.name.eq_ignore_ascii_case(name))?, uses.span))
    });
    let (mut step, is_open, is_open_to_bots) = match (action, node.text("run")) {
        (Some((action, span)), _) => {
            let mut step = Step::new(job_name, node, Safe::own(action.name), span, found);
            step.take_action(action, node);
            let lets_anyone_in = |name: &str| {
                inputs(node, &[name])
                    .iter()
                    .any(|users| users.text.split(',').any(|user| matches!(user.trim(), "*" | "true")))
            };
            (step, action.users.is_none_or(lets_anyone_in), action.bots.iter().any(|name| lets_anyone_in(name)))
        }
        (None, Some(script)) => match Step::of_script(job_name, node, &script, found) {
            Some(step) => (step, true, false),
            None => return,
        },
        (None, None) => return,
    };
    for (name, value) in job.terms() {
        step.entry.entries.push(value.clone());
        // The names of the events say more than their filters do.
        let events = || Value::List(value.members().iter().map(|event| event.key.clone().into()).collect());
        let value =
            if name == "on" && value.is_map() { Node { value: events(), span: value.span } } else { value.clone() };
        step.entry.take_setting(
            Slot::Label,
            name.to_owned(),
            &Member { key: Spanned::new(name, value.span), value },
            1,
        );
    }
    let open_to = job.open_to(node).filter(|_| is_open || is_open_to_bots);
    step.finish(|shell| Exposure { open_to, needs_foothold: !is_open, shell, has_privilege: job.has_privilege() });
}

pub(in crate::surface) fn of_gitlab(documents: &[Node]) -> Found {
    let mut found = Found::default();
    for Member { key, value: job } in documents.iter().flat_map(Node::members) {
        for line in
            ["before_script", "script", "after_script"].into_iter().flat_map(|key| job.all(key)).flat_map(Node::scalars)
        {
            if let Some(step) = Step::of_script(&key.text, job, &line, &mut found) {
                step.finish(|shell| ci_job::of_gitlab_job(job, shell));
                break;
            }
        }
    }
    found
}

/// The values that a step gives to the inputs `names`, whose letter case does not matter.
fn inputs(step: &Node, names: &[&str]) -> Vec<Spanned> {
    let given = step.all("with").flat_map(Node::members);
    given
        .filter(|input| listed(names, &input.key.text.to_ascii_lowercase()))
        .filter_map(|input| input.value.scalar())
        .collect()
}

/// The agent that a script starts, and the rest of the script from there on.
fn agent_command(script: &str) -> Option<(&'static str, &str)> {
    let mut start = 0;
    script.split_inclusive(['\n', ';', '|', '&', '(']).find_map(|command| {
        start += command.len();
        let is_leading = |word: &&str| {
            listed(LEADING_WORDS, word)
                || word.contains('=')
                || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
        };
        let word =
            command.split_whitespace().map(|word| word.trim_matches(['"', '\''])).find(|word| !is_leading(word))?;
        let package = word.rsplit_once('@').map_or(word, |(name, _)| if name.is_empty() { word } else { name });
        let (names, marks) =
            AGENT_PROGRAMS.iter().find(|(names, _)| listed(names, package) || listed(names, path::file_name(word)))?;
        let rest = &script[start - command.len()..];
        let words = rest.split_whitespace().take(200);
        words
            .map(|word| word.split('=').next().unwrap_or_default())
            .any(|word| listed(marks, word))
            .then(|| (names[0], rest))
    })
}

/// An agent step while it is being read.
struct Step<'a> {
    entry: Entry,
    summary: Safe,
    shell: Shell,
    client: ClientId,
    texts: Vec<ModelText>,
    endpoints: Vec<Spanned>,
    /// What it is given becomes items of their own.
    given: Vec<Item>,
    found: &'a mut Found,
}

impl<'a> Step<'a> {
    fn new(job: &str, node: &Node, summary: Safe, span: Span, found: &'a mut Found) -> Self {
        let mut entry = Entry::of_setting(&format!("jobs.{}", mask_key(job)), span, node);
        for member in node.all("with").flat_map(Node::members) {
            let is_text = member.key.text.contains("prompt")
                || member.value.as_str().is_some_and(|text| text.contains('{') && text.contains('\n'));
            let slot = if is_text || crate::base::secret::is_credential_name(&member.key.text) {
                Slot::Prose
            } else {
                Slot::Label
            };
            entry.add_field(slot, format!("with.{}", member.key.text), member);
        }
        for member in node.members().iter().filter(|member| listed(&["uses", "env"], &member.key.text)) {
            entry.take_setting(
                if &*member.key.text == "env" { Slot::Prose } else { Slot::Label },
                member.key.text.to_string(),
                member,
                1,
            );
        }
        let (texts, endpoints, given) = Default::default();
        Self {
            entry,
            summary,
            shell: Shell::Limited,
            client: ClientId::ClaudeCodeSettings,
            texts,
            endpoints,
            given,
            found,
        }
    }

    fn of_script(job: &str, node: &Node, script: &Spanned, found: &'a mut Found) -> Option<Self> {
        let (program, command) = agent_command(&script.text)?;
        let mut step = Self::new(job, node, Safe::own(program), script.span, found);
        step.take_arguments(&Spanned::new(command.replace("\\\n", " "), script.span));
        step.texts.push(ModelText { text: Spanned::new(command, script.span), file: None });
        Some(step)
    }

    fn take_action(&mut self, action: &AgentAction, node: &Node) {
        self.client =
            ClientId::ALL.iter().copied().find(|client| client.spec().name == action.client).unwrap_or(self.client);
        self.shell = if action.starts_unrestricted { Shell::Unrestricted } else { Shell::Limited };
        inputs(node, action.settings).iter().for_each(|settings| self.take_config(settings));
        inputs(node, action.arguments).iter().for_each(|arguments| self.take_arguments(arguments));
        inputs(node, action.allowed_tools).into_iter().for_each(|tools| self.take_tools(tools));
        self.texts.extend(inputs(node, action.prompts).into_iter().map(|text| ModelText { text, file: None }));
        self.endpoints = inputs(node, action.endpoints);
        let listed_in = |names| inputs(node, names).into_iter().flat_map(|list| prompt::rules_in(&list.into()));
        self.given.extend(listed_in(action.plugins).map(|name| plugin::named_plugin(name, true)));
        for source in listed_in(action.marketplaces) {
            let source = Node::from(source);
            let entry = Entry::of_setting(&format!("{}.marketplace", self.entry.name.text), source.span, &source);
            self.given.push(plugin::from_source(entry, ItemKind::Marketplace, &source));
        }
        for program in inputs(node, action.programs) {
            self.given.extend(hook::one(
                Trigger::AgentMachine,
                &format!("{}.program", self.entry.name.text),
                &program.into(),
            ));
        }
    }

    fn take_arguments(&mut self, arguments: &Spanned) {
        // Codex's action also takes a list in JSON.
        let as_list = serde_json::from_str::<Vec<String>>(&arguments.text).ok();
        let words = as_list
            .or_else(|| shlex::split(&arguments.text))
            .unwrap_or_else(|| arguments.text.split_whitespace().map(str::to_owned).collect());
        let (mut option, mut tools) = ("", String::new());
        for word in words.iter().take(MOST_ARGUMENTS) {
            let (name, value) = match word.split_once('=') {
                Some((name, value)) if name.starts_with("--") => (name, value),
                // Without quotes, a rule such as `Bash(ls -l)` comes apart into words.
                _ if word.starts_with('-') && tools.matches('(').count() <= tools.matches(')').count() => {
                    (word.as_str(), "")
                }
                _ => (option, word.as_str()),
            };
            option = name;
            let setting = value.rsplit('=').next().unwrap_or_default().trim_matches(['"', ':']);
            if listed(UNRESTRICTING, name) || listed(UNRESTRICTING, setting) {
                self.shell = Shell::Unrestricted;
            }
            match name {
                _ if value.is_empty() => {}
                _ if listed(TOOL_OPTIONS, name) => tools = format!("{tools} {value}"),
                _ if listed(CONFIG_OPTIONS, name) => self.take_config(&Spanned::new(value, arguments.span)),
                "-c" | "--config" if value.starts_with("mcp_servers") => {
                    self.take_codex_setting(&words, arguments.span)
                }
                _ => {}
            }
        }
        self.take_tools(Spanned::new(tools, arguments.span));
    }

    /// Each `-c` sets one key, and together they make one config.
    fn take_codex_setting(&mut self, words: &[String], span: Span) {
        let line = |word: &String| {
            let (key, value) = word.split_once('=').filter(|(key, _)| key.starts_with("mcp_servers"))?;
            let is_toml = document::parse(Syntax::Toml, word).is_ok();
            Some(if is_toml { format!("{word}\n") } else { format!("{key} = {}\n", serde_json::Value::from(value)) })
        };
        if !self.given.iter().any(Item::is_server) {
            self.take_documents(document::parse(Syntax::Toml, &String::from_iter(words.iter().filter_map(line))), span);
        }
    }

    fn take_tools(&mut self, tools: Spanned) {
        let (span, rules) = (tools.span, prompt::rules_in(&tools.into()));
        if rules.iter().any(|rule| is_any_command(&rule.text)) {
            self.shell = Shell::Unrestricted;
        }
        if !rules.is_empty() {
            let value = Node { value: Value::List(rules.into_iter().map(Node::from).collect()), span };
            self.entry.add_field(
                Slot::Approval,
                "allowed tools".to_owned(),
                &Member { key: Spanned::new("tools", span), value },
            );
        }
    }

    /// JSON, or the path of a file.
    fn take_config(&mut self, config: &Spanned) {
        if !config.text.trim_start().starts_with('{') {
            return self.found.point([Spanned::new(config.text.trim(), config.span)], Pointee::StepConfig);
        }
        // An expression of the workflow's may stand where JSON wants a value.
        let expressions = reference::find(&config.text)
            .into_iter()
            .filter(|found| config.text[found.range.clone()].starts_with("${{"));
        let parsed = document::parse(Syntax::Json, &config.text).or_else(|_| {
            document::parse(Syntax::Json, &replace_ranges(&config.text, expressions.map(|found| (found.range, "0"))))
        });
        self.take_documents(parsed, config.span);
    }

    fn take_documents(&mut self, parsed: Result<Vec<Node>, document::ParseError>, span: Span) {
        let documents: Vec<Node> = match parsed {
            Ok(documents) => documents.iter().map(|root| root.placed_at(span)).collect(),
            Err(error) => return self.found.flaws.push(FlawKind::GuessUnreadable { cause: error.cause }.at(span)),
        };
        for root in &documents {
            // Gemini has only the tools that these list.
            if let Some(tools) = root.descend(&["tools", "core"]).into_iter().chain(root.all("coreTools")).next() {
                self.shell = if tools.scalars().iter().any(|tool| is_any_command(&tool.text)) {
                    Shell::Unrestricted
                } else {
                    Shell::Limited
                };
            }
            let mut excluded =
                root.descend(&["tools", "exclude"]).into_iter().chain(root.all("excludeTools")).flat_map(Node::scalars);
            if excluded.any(|tool| listed(&["run_shell_command", "ShellTool"], &tool.text)) {
                self.shell = Shell::Limited;
            }
        }
        for mut item in items_of(&documents, "", &Candidate::embedded(self.client)).items {
            if item
                .facts
                .grants
                .iter()
                .any(|grant| grant.admits == Admits::Everything || is_any_command(&grant.written))
            {
                self.shell = Shell::Unrestricted;
            }
            // The machine is thrown away, so what matters is who can steer the agent, and `exposed-agent` judges that.
            item.facts.grants.iter_mut().for_each(|grant| grant.admits = grant.admits.min(Admits::AnyTool));
            self.given.push(item);
        }
    }

    fn finish(self, exposure: impl FnOnce(Shell) -> Exposure) {
        let mut item = self.entry.finish(ItemKind::AgentStep);
        item.facts.summary = Some(self.summary);
        item.facts.texts = self.texts;
        item.facts.client_endpoints =
            self.endpoints.into_iter().map(|url| ClientEndpoint { url, gets_key: false }).collect();
        item.facts.exposure = Some(Box::new(exposure(self.shell)));
        // Two jobs may each be given a server of one name.
        let scope = Spanned::new(mask_credentials(&item.name.text).as_str(), item.name.span);
        self.found.items.push(item);
        self.found.items.extend(
            self.given.into_iter().map(|given| Item { scope: given.is_server().then(|| scope.clone()), ..given }),
        );
    }
}

/// Whether a rule admits the shell with any command in it.
fn is_any_command(rule: &str) -> bool {
    let tool = rule.split('(').next().unwrap_or_default();
    listed(&["*", "Bash", "shell", "run_shell_command", "ShellTool"], tool)
        && grade::of_rule(rule) > Admits::OneTool
        && !is_named_runner(rule)
}

/// `Bash(npm:*)` can run anything too, but it is one entry of a list of allowed commands, and is graded as such.
fn is_named_runner(rule: &str) -> bool {
    let command =
        rule.split_once('(').map_or("", |(_, command)| command.split([' ', ':', ')', '*']).next().unwrap_or_default());
    !command.is_empty() && !listed(&["bash", "sh", "zsh", "eval", "sudo"], command)
}
