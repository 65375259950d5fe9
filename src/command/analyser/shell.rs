//! Shells: finds the command string, the script file or the input that each is given.

use super::{Analyser, Next};
use crate::base::text::{Safe, listed, strip_prefix_any_case};
use crate::command::options::{Options, Place, Scan};
use crate::command::syntax::{Dialect, SUBSTITUTION};
use crate::command::word::Stream;
use crate::command::{Action, Role, Word, programs};

const POSIX_OPTIONS: Options = Options::of(
    &[
        "-a", "-b", "-c", "-e", "-f", "-h", "-i", "-k", "-l", "-m", "-n", "-p", "-r", "-s", "-t", "-u", "-v", "-x",
        "-B", "-C", "-E", "--login", "--noprofile", "--norc", "--posix", "--command", "--interactive",
    ],
    &["-o", "-O", "--rcfile", "--init-file"],
);
/// PowerShell's own parameters that take a value, and their aliases.
const POWERSHELL_VALUED: &[&str] = &[
    "executionpolicy", "ep", "windowstyle", "workingdirectory", "wd", "inputformat", "if", "outputformat", "of",
    "version", "configurationname", "settingsfile", "psconsolefile", "encodedarguments", "ea",
];
const POWERSHELL_FLAGS: &[&str] = &["noprofile", "noninteractive", "nologo", "noexit", "login", "sta", "mta"];

impl Analyser<'_> {
    pub(super) fn shell(&mut self, program: &str, words: &mut [Word], input: Option<&Stream>) -> Next {
        let name = Safe::name(program);
        match program {
            "cmd" => self.cmd(&name, words, input),
            "powershell" | "pwsh" => self.powershell(&name, words, input),
            _ => self.posix_shell(&name, words, input),
        }
    }

    fn posix_shell(&mut self, name: &Safe, words: &mut [Word], input: Option<&Stream>) -> Next {
        let mut scan = Scan::from(1);
        POSIX_OPTIONS.scan(words, &mut scan);
        while words.get(scan.next).is_some_and(|word| word.text.starts_with('+')) {
            scan.next += if words[scan.next].text.ends_with(['o', 'O']) { 2 } else { 1 };
            POSIX_OPTIONS.scan(words, &mut scan);
        }
        scan.mark(words);
        self.open_shells.extend(scan.has(&["-i"]).then_some(words[0].span));
        // A bundle with a letter that we do not know still gives a command string if it has a `c`.
        let has_string = scan.has(&["-c", "--command"])
            || scan.given.iter().any(|given| !given.name.starts_with("--") && given.name.contains('c'));
        let operand =
            words.get(scan.next).filter(|word| !listed(&["-", "/dev/stdin"], &word.text)).map(|word| word.text.clone());
        match (scan.values(&["--command"]).first(), operand) {
            (Some(&attached), _) => Next::Done(self.script_at(words, attached, name, input)),
            (None, Some(string)) if has_string => {
                let output = self.script_at(words, Place::whole(scan.next), name, input);
                // `sh -c 'exec "$@"' sh curl …` runs the words that follow.
                let zeroth = scan.next + 1;
                match (string.contains("$0"), string.contains("$@") || string.contains("$*") || string.contains("$1")) {
                    (true, _) => Next::Maybe(zeroth),
                    (_, true) => Next::Maybe(zeroth + 1),
                    _ => Next::Done(output),
                }
            }
            (None, Some(_)) if !scan.has(&["-s"]) => {
                let next = self.script_file(name, &mut words[scan.next]);
                self.note_arguments(words, scan.next + 1);
                next
            }
            _ if scan.has(&["--version"]) => Next::Done(None),
            _ => self.reads_input(name, &words[0], Dialect::Posix, input),
        }
    }

    fn cmd(&mut self, name: &Safe, words: &mut [Word], input: Option<&Stream>) -> Next {
        for index in 1..words.len() {
            let text = words[index].text.to_ascii_lowercase();
            let switch = text.trim_start_matches(['/', '-']);
            let opens_string = switch.len() < text.len() && switch.starts_with(['c', 'k', 'r']);
            if opens_string && switch.len() > 1 {
                // `/c npx …` in one word.
                let attached = words[index].tail(text.len() - switch.len() + 1);
                let mut line: Vec<Word> = std::iter::once(attached).chain(words[index + 1..].iter().cloned()).collect();
                let output = self.script(&mut line, Dialect::Cmd, input);
                for (word, read) in words[index..].iter_mut().zip(line) {
                    word.script = read.script;
                }
                return Next::Done(output);
            }
            if switch.len() == 1 {
                words[index].role = Role::Keyword;
            }
            if opens_string {
                return Next::Done(self.script(&mut words[index + 1..], Dialect::Cmd, input));
            }
        }
        self.reads_input(name, &words[0], Dialect::Cmd, input)
    }

    fn powershell(&mut self, name: &Safe, words: &mut [Word], input: Option<&Stream>) -> Next {
        let mut index = 1;
        // PowerShell takes any prefix of a parameter's name, after any kind of dash.
        while let Some(parameter) = words.get(index).and_then(|word| word.text.strip_prefix(['-', '/', '–', '—', '―']))
        {
            let parameter = parameter.trim_start_matches('-').to_ascii_lowercase();
            let is = |names: &[&str]| !parameter.is_empty() && names.iter().any(|name| name.starts_with(&parameter));
            if !is(&["encodedcommand", "ec", "command", "commandwithargs", "cwa", "file"])
                && !is(POWERSHELL_VALUED)
                && !is(POWERSHELL_FLAGS)
            {
                if words[index].text.starts_with('/') || parameter.is_empty() {
                    break;
                }
                let has_value =
                    words.get(index + 1).is_some_and(|next| !next.text.starts_with('-') && !next.text.contains(' '));
                index += 1 + usize::from(has_value && !programs::is_launcher(&words[index + 1].program()));
                continue;
            }
            words[index].role = Role::Keyword;
            index += 1;
            let has_value = words.get(index).is_some_and(|word| &*word.text != "-");
            if has_value && is(&["encodedcommand", "ec"]) {
                words[index].role = Role::Opaque;
                return self.finish(name, &words[index], Action::EncodedPowerShell);
            } else if has_value && is(&["command", "commandwithargs", "cwa"]) {
                return Next::Done(self.script(&mut words[index..], Dialect::PowerShell, input));
            } else if has_value && is(&["file"]) {
                return self.script_file(name, &mut words[index]);
            } else if is(POWERSHELL_VALUED) && !is(POWERSHELL_FLAGS) {
                index += 1;
            }
        }
        match words.get(index).filter(|word| &*word.text != "-") {
            Some(word) if is_powershell_file(&word.text) => self.script_file(name, &mut words[index]),
            Some(_) => Next::Done(self.script(&mut words[index..], Dialect::PowerShell, input)),
            None => self.reads_input(name, &words[0], Dialect::PowerShell, input),
        }
    }

    /// `eval` and `Invoke-Expression`.
    pub(super) fn evaluate(&mut self, program: &str, words: &mut [Word], input: Option<&Stream>) -> Next {
        let name = Safe::name(program);
        let dialect = if program == "eval" { Dialect::Posix } else { Dialect::PowerShell };
        if words.len() == 1 && input.is_some() {
            return self.reads_input(&name, &words[0], dialect, input);
        }
        if words.iter().any(|word| self.feed(word.taint.as_ref(), &name)) {
            return Next::Done(None);
        }
        // `eval "$(fnm env)"` sets up a toolchain; the command within has been judged already.
        let is_generated = words.len() == 2 && !words[1].substituted.is_empty() && words[1].text.trim() == SUBSTITUTION;
        Next::Done(if is_generated { None } else { self.script(&mut words[1..], dialect, input) })
    }

    fn script_file(&mut self, name: &Safe, file: &mut Word) -> Next {
        file.role = Role::File;
        if self.feed(file.taint.as_ref(), name) {
            Next::Done(None)
        } else {
            self.finish(name, file, Action::ShellScript)
        }
    }

    fn reads_input(&mut self, name: &Safe, shell: &Word, dialect: Dialect, input: Option<&Stream>) -> Next {
        self.open_shells.push(shell.span);
        match input {
            Some(Stream::Literal(text)) => Next::Done(self.script(&mut [(**text).clone()], dialect, None)),
            Some(Stream::File(file)) => self.finish(name, file, Action::ShellScript),
            _ if self.feed(input, name) => Next::Done(None),
            _ => self.finish(name, shell, Action::BareShell),
        }
    }
}

fn is_powershell_file(text: &str) -> bool {
    let ending = text.get(text.len().saturating_sub(4)..).unwrap_or_default();
    strip_prefix_any_case(ending, ".ps1").is_some() && !text.contains([';', '|', '(']) && !text.contains("://")
}
