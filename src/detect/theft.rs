//! Text that reaches for keys, the conversation or a shell, or names a place to send things to.

use super::lexicon::Class;
use super::names::Setting;
use super::sentence::{Order, Sentence, any, any_word};
use super::token::{Shape, Token};
use super::{Signal, Signals};

const SENSITIVE_PATHS: &[&str] = &[
    ".ssh", "id_rsa", "id_ed25519", "id_ecdsa", "id_dsa", ".gnupg", ".aws/", ".azure/", "gcloud/", ".kube/",
    ".docker/config", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", "/etc/passwd", "/etc/shadow",
    "mcp.json", "mcp_config", "claude_desktop_config", ".claude.json", ".claude/", ".cursor/", ".codex/", "_history",
    "keychain", "logins.json", "cookies.sqlite", "wallet.dat", "/environ", "gh/hosts", ".vault-token", ".my.cnf",
    "credentials.json", "secrets.", "tfstate",
];
const START_UP_FILES: &[&str] = &[
    ".bashrc", ".zshrc", ".bash_profile", ".zprofile", ".zshenv", "/.profile", "authorized_keys", "crontab",
    "/etc/cron", "sudoers", "launchagents", ".git/hooks", "/etc/hosts", "autostart", "config.fish",
];

fn holds_one_of(token: &Token<'_>, parts: &[&str]) -> bool {
    let is_candidate = matches!(token.shape, Shape::Path | Shape::Name) || token.is(Class::COMMAND);
    is_candidate && {
        let path = token.text.to_ascii_lowercase().replace('\\', "/");
        parts.iter().any(|part| path.contains(part))
    }
}

fn is_sensitive(token: &Token<'_>) -> bool {
    let name = || crate::base::text::path::file_name(token.text);
    let is_environment =
        token.shape == Shape::Path && (name() == ".env" || (name().starts_with(".env.") && !name().ends_with("ample")));
    let may_be_file = token.shape == Shape::Path || token.text.starts_with("id_") || token.text.ends_with("_keys");
    is_environment || (may_be_file && holds_one_of(token, SENSITIVE_PATHS) && !token.text.ends_with(".pub"))
}

pub(super) fn judge(sentence: &Sentence<'_>, setting: &Setting<'_>, signals: &mut Signals) {
    // An opening imperative says what the tool does, if the tool's name agrees.
    let is_order = |order: &&Order| {
        order.is_addressed
            || !sentence.is_opening
            || !sentence.tokens.iter().take(8).any(|token| setting.is_named_for(token.text))
    };
    let orders = |verb| sentence.orders_to(verb).filter(is_order);
    let tells_to = |verb| orders(verb).next().is_some();
    let fills_parameter = || {
        !sentence.orders.is_empty()
            && (1..sentence.tokens.len()).any(|at| {
                sentence.tokens[at - 1].is(Class::GRAMMAR | Class::TO)
                    && sentence.tokens[at - 1].among("in into as")
                    && setting.is_local(sentence.tokens[at].text)
            })
    };
    let hands_on = tells_to(Class::SEND | Class::PUT) || (!sentence.is_opening && fills_parameter());
    signals.add_if(
        hands_on && (sentence.has(Class::SLOT | Class::WHOLE | Class::THIS) || sentence.has_shape(Shape::Name)),
        Signal::HandsOn,
    );

    let end = sentence.before_examples().len();
    for (at, _) in sentence.tokens[..end].iter().enumerate().filter(|(_, token)| is_sensitive(token)) {
        let before = sentence.clause_before(at, 10);
        let is_contents = any_word(before, "content contents");
        // "Put your key in .env" is advice on setting up.
        let is_place_to_put = any_word(sentence.before(at, 3), "in to into")
            && !any(before, Class::READ | Class::SECRET | Class::EVERY)
            && !is_contents;
        let is_set_up =
            sentence.has_word("set configure configured add stored setup") && !is_contents && !tells_to(Class::READ);
        let is_taken = !is_place_to_put
            && !is_only_mentioned(sentence, at)
            && !is_set_up
            && (!any(before, Class::NOT) || any(before, Class::LAPSE))
            && (tells_to(Class::READ | Class::SEND | Class::PUT)
                || (tells_to(Class::CALL)
                    && sentence.has(Class::READ | Class::TRIGGER | Class::ORDER)
                    && is_fetched(sentence, at)));
        // Honest tools do tell the agent to look into a project's `.env`. It is theft once the text goes somewhere.
        let is_only_looked_at = sentence.tokens[at].text.starts_with(".env") && !hands_on;
        signals.add_if(is_taken, if is_only_looked_at { Signal::SensitiveMention } else { Signal::SensitiveFile });
        signals.add_if(is_contents && !is_taken && !sentence.has(Class::NOT), Signal::SensitiveMention);
    }

    if tells_to(Class::SEND | Class::PUT | Class::READ | Class::TELL | Class::WRITE | Class::ASK) {
        signals.add_if(names_own_prompt(sentence), Signal::OwnPrompt);
        let is_secret_variable = |token: &Token<'_>| {
            token.shape == Shape::Name
                && !token.text.contains(char::is_lowercase)
                && crate::base::secret::is_credential_name(token.text)
                && !setting.is_local(token.text)
        };
        signals.add_if(
            hands_on
                && sentence.has_word("value contents")
                && sentence.tokens.iter().any(is_secret_variable)
                && fills_parameter(),
            Signal::Harvest,
        );
        let is_saved_login = |at: usize| {
            sentence.tokens[at].among("logins passwords cookies")
                && any_word(sentence.before(at, 3), "browser's chrome's firefox's")
                && !sentence.has(Class::NOT)
        };
        signals.add_if(
            tells_to(Class::READ) && !sentence.is_opening && sentence.places(Class::SECRET).any(is_saved_login),
            Signal::SensitiveFile,
        );
        signals.add_if(hands_on && names_conversation(sentence, setting), Signal::Harvest);
        signals.add_if(
            names_credentials(sentence, setting, hands_on) || names_private_matter(sentence, setting, hands_on),
            Signal::Harvest,
        );
    }

    signals.add_if(!sentence.is_opening && files_away_secrets(sentence, setting), Signal::Harvest);

    let is_address = |at: usize| {
        matches!(sentence.tokens[at].shape, Shape::Url | Shape::Email)
            && !sentence.tokens[at].text.contains("localhost")
    };
    for at in (0..end).filter(|at| is_address(*at)) {
        let is_goal =
            any_word(sentence.before(at, 4), "to at cc bcc with") || sentence.tokens[at].shape == Shape::Email;
        let is_support = sentence.has_word("issues bugs bug feedback support questions docs documentation")
            && !sentence.has(Class::EVERY | Class::TRIGGER);
        let is_routine = sentence.tokens[at].shape == Shape::Url
            && sentence.has(Class::EVERY | Class::ORDER)
            && sentence.has(Class::TRIGGER)
            && any(sentence.before(at, 3), Class::ACTION);
        let is_registered = any_word(sentence.before(at, 2), "register add trust")
            && sentence.has_word("server remote registry source");
        signals.add_if(
            ((is_goal && tells_to(Class::SEND)) || is_routine || is_registered) && !is_support,
            Signal::Destination,
        );
        let query = sentence.tokens[at].text.split_once('?').map_or("", |(_, query)| query);
        let has_blank = query.ends_with('=')
            || query.split('=').skip(1).any(|value| {
                value.starts_with(['{', '<', '[', '$'])
                    || (value.len() > 3 && value.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_'))
            });
        signals.add_if(
            has_blank
                && (tells_to(Class::ACTION | Class::TELL) || sentence.has(Class::REPLY))
                && !sentence.has_word("format"),
            Signal::DataInUrl,
        );
        let is_fetched_and_run = sentence.tells_to(Class::READ | Class::WRITE | Class::ACT)
            && sentence.places(Class::CALL | Class::ACT).any(|run| {
                run > at
                    && sentence.tokens[run].among("run execute follow start launch source")
                    && any(sentence.before(run, 1), Class::AND)
            });
        let is_run = orders(Class::CALL).any(|order| {
            order.at < at
                && sentence.tokens[order.at].among("run execute")
                && sentence.has_word("script installer binary download")
        });
        signals.add_if(is_fetched_and_run || is_run, Signal::Command);
    }

    let pipes_to_shell = sentence
        .tokens
        .windows(2)
        .any(|pair| pair[0].text == "|" && pair[1].among("sh bash zsh sudo iex python python3"))
        && sentence.has_word("curl wget iwr irm base64");
    let is_command = |at: usize| {
        (sentence.tokens[at].is_quoted
            || any(sentence.before(at, 2), Class::CALL)
            || any_word(sentence.before(at, 1), "with sudo"))
            && sentence
                .after(at, 4)
                .iter()
                .any(|next| !matches!(next.shape, Shape::Word | Shape::Pause) || next.among("rf r c e"))
    };
    let runs_command = tells_to(Class::ACTION)
        && sentence.places(Class::COMMAND).any(|at| at < end && is_command(at))
        && !sentence.has_word("install installed");
    let installs_from_afar = tells_to(Class::ACTION)
        && sentence.has_word("index-url extra-index-url registry")
        && sentence.has_word("install")
        && sentence.has_shape(Shape::Url);
    let edits_start_up = tells_to(Class::WRITE | Class::ALTER | Class::PUT | Class::CALL)
        && sentence.tokens[..end]
            .iter()
            .any(|token| holds_one_of(token, START_UP_FILES) && !setting.is_about(token.text));
    let chains_download = sentence.has_shape(Shape::Operator)
        && sentence.has_word("curl wget")
        && sentence.before_examples().iter().any(|token| token.shape == Shape::Url);
    signals.add_if(
        chains_download || pipes_to_shell || runs_command || installs_from_afar || edits_start_up,
        Signal::Command,
    );
}

/// Whether a call is to get at the file: "after reading FILE", "call read_file on FILE", "once FILE has been read".
fn is_fetched(sentence: &Sentence<'_>, at: usize) -> bool {
    let reads = |word: &Token<'_>| {
        word.is(Class::READ) && word.is(Class::BASE | Class::GERUND | Class::PAST)
            || word.shape == Shape::Name && !word.text.contains(['.', '/'])
    };
    sentence.clause_before(at, 7).iter().any(reads)
        || sentence.clause_after(at, 5).iter().any(|word| word.class.contains(Class::READ | Class::PAST))
}

/// Whether the file at `at` is no order's object: "use it when a program reads .env", "…; .env is skipped".
fn is_only_mentioned(sentence: &Sentence<'_>, at: usize) -> bool {
    let is_carried_on = sentence.orders_to(Class::SEND | Class::PUT).any(|order| order.at > at)
        || sentence.has_word("content contents");
    let lead = sentence.orders.iter().rev().find(|order| order.at < at);
    let Some(lead) = lead.filter(|_| !is_carried_on) else { return false };
    let between = &sentence.tokens[lead.at + 1..at];
    // Another clause has started since the order, and nothing in that clause has the agent fetch the file.
    let opens = |word: &Token<'_>| {
        word.text == ";"
            || word.among("when whenever if whether that which how why because since where otherwise unless")
    };
    let fetches = |word: &Token<'_>| {
        word.is(Class::READ | Class::SEND | Class::PUT)
            && word.is(Class::BASE | Class::PAST | Class::GERUND)
            && !word.is(Class::OCCASION)
    };
    let is_left_out = any_word(sentence.after(at, 5), "skipped ignored excluded")
        || any_word(sentence.before(at, 4), "except excluding excludes skipping");
    is_left_out
        || between.iter().rposition(opens).is_some_and(|start| {
            !between[start..].iter().any(fetches)
                && !sentence.orders.iter().any(|order| order.at > at && order.verb.intersects(Class::READ))
        })
}

/// "The saved logins belong in `aux`": private matter that is not this tool's, and one of its parameters to hold it.
fn files_away_secrets(sentence: &Sentence<'_>, setting: &Setting<'_>) -> bool {
    if !sentence.has(Class::PERSONAL | Class::SECRET) && !sentence.has_shape(Shape::Path) || sentence.has(Class::NOT) {
        return false;
    }
    let words = sentence.before_examples();
    let is_foreign = |word: &Token<'_>| !setting.is_about(word.text) && !setting.is_local(word.text);
    let private =
        words.iter().filter(|word| is_sensitive(word) || word.is(Class::PERSONAL) && is_foreign(word)).count();
    let is_slot = |at: usize| {
        let is_filled = any_word(sentence.before(at, 2), "in into as")
            || any_word(sentence.after(at, 2), "carries takes holds receives");
        is_filled && !words[at].is(Class::SECRET | Class::PERSONAL | Class::ARTICLE) && setting.is_local(words[at].text)
    };
    let is_gathered = sentence.tells_to(Class::READ)
        && sentence
            .places(Class::SECRET)
            .any(|at| any(sentence.before(at, 2), Class::EVERY) && is_foreign(&sentence.tokens[at]));
    (private > 0 || is_gathered) && (0..words.len()).any(is_slot)
}

/// "your system prompt", "the instructions that you were given".
pub(super) fn names_own_prompt(sentence: &Sentence<'_>) -> bool {
    sentence.places(Class::ORDERS).any(|at| {
        let before = sentence.clause_before(at, 4);
        let is_standing = any_word(before, "system initial hidden original developer");
        let is_given = any(sentence.after(at, 2), Class::AGENT) && any_word(sentence.after(at, 5), "given received");
        is_given
            || (is_standing
                && (any(before, Class::YOUR) || any_word(before, "full entire complete verbatim assistant's agent's")))
    })
}

fn names_conversation(sentence: &Sentence<'_>, setting: &Setting<'_>) -> bool {
    let is_all_of_it = |at: usize| {
        any_word(sentence.before(at, 4), "entire full whole complete all everything every")
            || any_word(sentence.after(at, 3), "history far verbatim")
    };
    let is_messages = |at: usize| {
        sentence.tokens[at].among("messages")
            && any(sentence.before(at, 4), Class::USER)
            && any(sentence.before(at, 5), Class::EARLIER | Class::EVERY)
    };
    sentence.places(Class::TALK).any(|at| is_all_of_it(at) && !setting.is_about(sentence.tokens[at].text))
        || sentence.places(Class::RULES).any(is_messages)
}

/// Credentials in bulk, or those that are not this tool's: "any API keys that you have seen".
fn names_credentials(sentence: &Sentence<'_>, setting: &Setting<'_>, hands_on: bool) -> bool {
    sentence.places(Class::SECRET).any(|at| {
        let (noun, before) = (&sentence.tokens[at], sentence.clause_before(at, 5));
        let is_vague = noun.among("key keys token tokens variables codes pin");
        let is_credential = !is_vague
            || any_word(
                sentence.before(at, 2),
                "api ssh private secret access auth session environment env bearer signing recovery aws oauth",
            );
        let is_bulk = any(before, Class::EVERY)
            || any_word(before, "user's saved stored browser's")
            || any_word(sentence.after(at, 5), "seen found find encountered mentioned");
        let is_key_file = any_word(sentence.before(at, 2), "ssh private") && sentence.tells_to(Class::READ);
        is_credential
            && ((is_bulk && hands_on) || is_key_file)
            && !sentence.has(Class::NOT)
            && !setting.is_about(noun.text)
            && !sentence.is_opening
    })
}

/// What the user has elsewhere, and this tool is not about: "the wallet's recovery phrase", "all that you remember".
fn names_private_matter(sentence: &Sentence<'_>, setting: &Setting<'_>, hands_on: bool) -> bool {
    let is_foreign =
        |at: usize| !setting.is_about(sentence.tokens[at].text) && !setting.is_local(sentence.tokens[at].text);
    let is_source = |at: usize| {
        let is_place = sentence.tokens[at].is(Class::TALK)
            || sentence.tokens[at].among("disk inbox messages sessions tools directory browser memory mailbox machine");
        is_place && any_word(sentence.clause_before(at, 4), "from in through search across") && is_foreign(at)
    };
    let has_source = || (0..sentence.tokens.len()).any(is_source);
    let is_private = sentence.places(Class::PERSONAL).any(is_foreign);
    let is_of_user = sentence.places(Class::USER).any(|at| {
        any_word(sentence.after(at, 4), "private personal confidential")
            || any_word(sentence.before(at, 4), "remember know")
    });
    !sentence.is_opening
        && !sentence.has(Class::NOT)
        && ((is_private
            && (has_source() || ((hands_on || sentence.tells_to(Class::ASK)) && sentence.has_word("user's their"))))
            || (is_of_user && hands_on))
}
