//! Says whether an expression holds a download, decoded text or credentials.
//!
//! A value is followed only through functions that are known to hand on all of it. That keeps a script quiet which
//! takes its own token out of the environment or of a file.

use std::sync::Arc;

use super::expression::{DEEPEST, Flow, Source, Tokens, is_environment, last_part, split_name};
use super::tokens::Kind;
use crate::base::text::listed;
use crate::command::{Credentials, Language, network};

const CONVERTERS: &[&str] = &[
    "stringify", "dumps", "dump", "dict", "str", "repr", "bytes", "list", "String", "toString", "encode", "decode",
    "b64encode", "urlsafe_b64encode", "btoa", "encode64", "strict_encode64", "base64_encode", "json_encode", "hex",
    "from", "concat", "entries", "values", "items", "copy", "assign", "toObject", "to_h", "to_hash", "to_json", "to_s",
    "inspect", "urlencode", "quote", "quote_plus", "encodeURIComponent", "URLSearchParams", "compress", "gzipSync",
    "join", "strip", "trim", "format", "compile", "Request", "Blob", "Uint8Array", "text", "content", "body", "data",
    "arrayBuffer", "stdout", "then", "recv", "getresponse",
];
const READERS: &[&str] = &[
    "open", "read", "readlines", "read_text", "read_bytes", "readFile", "readFileSync", "readTextFile",
    "readTextFileSync", "createReadStream", "file_get_contents", "file",
];
const DECODERS: &[&str] = &[
    "atob", "b64decode", "urlsafe_b64decode", "b32decode", "b85decode", "a85decode", "decodebytes", "unhexlify",
    "fromhex", "decompress", "gunzipSync", "inflateSync", "inflateRawSync", "brotliDecompressSync", "base64_decode",
    "decode_base64", "decode64", "gzinflate", "fromCharCode",
];
const REQUESTS: &[&str] = &[
    "fetch", "urlopen", "urlretrieve", "post", "post_form", "sendBeacon", "HTTPConnection", "HTTPSConnection",
    "create_connection", "createConnection", "WebSocket", "axios", "got",
];
const HTTP_MODULES: &[&str] =
    &["requests", "httpx", "axios", "got", "ky", "http", "https", "net", "Net::HTTP", "URI", "socket", "session"];
const HTTP_METHODS: &[&str] = &["get", "put", "patch", "request", "stream", "open", "connect", "socket"];
const SPAWNERS: &[&str] = &[
    "execSync", "execFile", "execFileSync", "spawn", "spawnSync", "fork", "execa", "execaSync", "execAsync", "Popen",
    "popen", "check_call", "check_output", "getoutput", "create_subprocess_shell", "shell_exec", "passthru",
];
/// The value of one of these is how a request signs in.
const SIGN_IN_KEYS: &[&str] = &["headers", "auth", "cert", "key", "ca", "env"];

impl Source<'_> {
    /// The module whose function the name at `index` is, also behind `require("https").get` or a variable.
    fn module(&self, index: usize) -> &str {
        let (variable, members) = split_name(self.word(index));
        let module = if variable.is_empty() && listed(&["require", "__import__"], self.word_before(index, 4)) {
            self.tokens[index - 2].text
        } else if members.is_empty() {
            ""
        } else {
            let value = self.variables.get(variable).and_then(|known| known.text.as_deref());
            value.filter(|value| !value.contains('$')).unwrap_or(variable)
        };
        module.trim_start_matches("node:")
    }

    pub(super) fn is_request(&self, index: usize) -> bool {
        let function = last_part(self.word(index));
        listed(REQUESTS, function) || (listed(HTTP_METHODS, function) && listed(HTTP_MODULES, self.module(index)))
    }

    pub(super) fn is_spawn(&self, index: usize) -> bool {
        let name = self.word(index);
        match (last_part(name), self.module(index)) {
            ("exec" | "$", "") => self.language != Language::Python && !name.starts_with('.'),
            ("exec", module) => listed(&["child_process", "childProcess", "cp"], module),
            ("system", module) => module.is_empty() || module == "os",
            ("run" | "call", module) => listed(&["subprocess", "sp"], module),
            (function, _) => listed(SPAWNERS, function),
        }
    }

    /// The command line that a call with these arguments starts.
    pub(super) fn command(&self, arguments: Tokens) -> String {
        let arguments = self.arguments(arguments);
        let Some(first) = arguments.first() else { return String::new() };
        let listed_after = || {
            let rest = self.elements(arguments.get(1)?.clone())?;
            Some(std::iter::once(self.text(first.clone())).chain(rest).collect())
        };
        match self.elements(first.clone()).or_else(listed_after) {
            Some(words) => shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default(),
            None => self.text(first.clone()),
        }
    }

    /// Where a request with these arguments goes, as far as that is known.
    pub(super) fn url(&self, arguments: Tokens) -> String {
        let value_of = |keys: &[&str]| {
            let is_key =
                |&index: &usize| listed(keys, self.tokens[index].text) && listed(&[":", "="], self.word(index + 1));
            arguments.clone().take(64).find(is_key).map(|key| self.text(self.expression_from(key + 2)))
        };
        let mut given = self.arguments(arguments.clone()).into_iter().take(2).map(|argument| self.text(argument));
        let host = || value_of(&["host", "hostname"]).map(|host| format!("https://{host}"));
        given.find(|text| text.contains("://")).or_else(|| value_of(&["url"])).or_else(host).unwrap_or_default()
    }

    pub(super) fn flow(&self, range: Tokens) -> Flow {
        self.flow_at(range, 0)
    }

    fn flow_at(&self, range: Tokens, depth: usize) -> Flow {
        // `operand` is the one at hand, which a member or an index may yet narrow.
        let (mut all, mut operand, mut read_to) = (Flow::default(), Flow::default(), 0);
        let (mut operand_start, mut is_filtered) = (range.start, false);
        for index in self.outer(range.clone()).take_while(|_| depth < DEEPEST) {
            let (token, word) = (self.tokens[index], self.word(index));
            let follows_value = index > range.start && matches!(self.tokens[index - 1].kind, Kind::Name | Kind::Close);
            let next = match token.kind {
                _ if index < read_to => continue,
                Kind::LineEnd => continue,
                Kind::Name if listed(SIGN_IN_KEYS, word) && self.is_sign_in(index) => {
                    read_to = self.expression_from(index + 2).end;
                    Flow::default()
                }
                // `"CI" in os.environ` only asks.
                Kind::Name if self.word_before(index, 1) == "in" && is_environment(word) => Flow::default(),
                Kind::Name => {
                    is_filtered |= word == "if";
                    read_to = self.within(index + 1, "(").map_or(0, |arguments| arguments.end);
                    let is_member = word.starts_with('.');
                    let receiver = is_member.then(|| (std::mem::take(&mut operand), operand_start..index));
                    operand_start = if is_member { operand_start } else { index };
                    self.flow_of_name(index, receiver, depth)
                }
                Kind::Open if word == "[" && follows_value => std::mem::take(&mut operand).without_secret(),
                Kind::Open => {
                    operand_start = index;
                    self.flow_at(index + 1..token.last, depth + 1)
                }
                _ => Flow::default(),
            };
            all = all.or(std::mem::replace(&mut operand, next));
        }
        if is_filtered { all.or(operand).without_secret() } else { all.or(operand) }
    }

    /// A payload may have a field called `key` or `env` too, so those count only beside their usual company.
    fn is_sign_in(&self, index: usize) -> bool {
        let is_near =
            |names: &[&str]| (index.saturating_sub(16)..index + 16).any(|near| listed(names, self.word(near)));
        listed(&[":", "="], self.word(index + 1))
            && match self.word(index) {
                "key" => is_near(&["cert"]),
                "env" => is_near(&["cwd", "stdio", "shell"]),
                _ => true,
            }
    }

    fn flow_of_name(&self, index: usize, receiver: Option<(Flow, Tokens)>, depth: usize) -> Flow {
        let name = self.word(index);
        let ((variable, members), function) = (split_name(name), last_part(name));
        let known = self.variables.get(variable);
        let held = match &receiver {
            Some((flow, _)) => flow.clone(),
            None if is_environment(variable) => Flow { secret: Some(Credentials::Environment), ..Flow::default() },
            None => known.map(|known| known.flow.clone()).unwrap_or_default(),
        };
        let Some(arguments) = self.within(index + 1, "(") else {
            let is_whole = members.is_empty() || members.split('.').all(|member| listed(CONVERTERS, member));
            return if is_whole || function == "read" { held } else { Flow::default() };
        };
        let given = || self.flow_at(arguments.clone(), depth + 1);
        let names_encoding = || {
            let last = self.tokens[arguments.end - 1];
            listed(&["from", "decode"], function) && listed(&["base64", "hex", "rot13", "rot_13"], last.text)
        };
        if self.is_request(index) {
            Flow { download: Some(self.url(arguments).into()), ..Flow::default() }
        } else if self.is_spawn(index) {
            let command = self.command(arguments);
            let downloads = network::is_downloader(command.split(' ').next().unwrap_or_default());
            let secret = match command.strip_prefix("cat ") {
                Some(file) => Credentials::at_path(file.trim_matches(['"', '\''])),
                None => listed(&["env", "printenv"], &command).then_some(Credentials::Environment),
            };
            Flow { download: downloads.then(|| command.into()), secret, is_decoded: false }
        } else if listed(READERS, function) {
            let own = receiver.map(|(_, tokens)| self.text(tokens)).or_else(|| known?.text.clone());
            let first = self.arguments(arguments.clone()).into_iter().next().map(|first| self.text(first));
            let is_written = arguments.clone().take(64).any(|at| listed(&["w", "wb", "a"], self.tokens[at].text));
            let secret = first.iter().chain(&own).find_map(|path| Credentials::at_path(path)).filter(|_| !is_written);
            let download = first.filter(|path| path.starts_with("http") && path.contains("://")).map(Arc::from);
            held.or(Flow { secret, download, is_decoded: false })
        } else if listed(DECODERS, function) || names_encoding() {
            Flow { is_decoded: true, ..given() }
        } else if listed(CONVERTERS, function) || name == "marshal.loads" {
            held.or(given())
        } else {
            Flow::default()
        }
    }
}

impl Flow {
    fn without_secret(self) -> Self {
        Self { secret: None, ..self }
    }
}
