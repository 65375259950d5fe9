//! cmd and PowerShell, as far as words, quotes, operators and parentheses go.

use std::iter::Peekable;
use std::str::CharIndices;

use super::{Command, Dialect, Piece, Redirect, SUBSTITUTION, Script, Substitution, Token};
use crate::command::Limit;

pub(super) fn parse(dialect: Dialect, text: &str, levels: usize) -> (Script, Option<Limit>) {
    let is_powershell = dialect == Dialect::PowerShell;
    let mut lexer = Lexer { text, rest: text.char_indices().peekable(), is_powershell, limit: None };
    let script = lexer.script(levels, false);
    (script, lexer.limit)
}

struct Lexer<'a> {
    text: &'a str,
    rest: Peekable<CharIndices<'a>>,
    is_powershell: bool,
    limit: Option<Limit>,
}

impl Lexer<'_> {
    fn offset(&mut self) -> usize {
        self.rest.peek().map_or(self.text.len(), |&(at, _)| at)
    }

    /// Reads to the end, or to the `)` that closes the substitution which this script is.
    fn script(&mut self, levels: usize, is_nested: bool) -> Script {
        let mut items = Vec::new();
        let mut command = Command::default();
        let mut redirect = None;
        let mut open_groups = 0_usize;
        while let Some(&(at, c)) = self.rest.peek() {
            let operator = self.operator(at, command.words.is_empty());
            let closes = c == ')' && (is_nested || open_groups > 0);
            if c != '\n' && c.is_whitespace() {
                self.rest.next();
            } else if let Some(operator) = operator.or(closes.then_some(")")) {
                self.rest.nth(operator.len() - 1);
                if operator.starts_with(['<', '>', '2']) {
                    redirect = Some(operator).filter(|_| operator != "2>&1");
                    continue;
                }
                items.push(Piece::Command(std::mem::take(&mut command)));
                match operator {
                    ")" if open_groups == 0 => return items,
                    "|" => items.push(Piece::Pipe(at)),
                    "(" => items.extend([Piece::Open, Piece::Syntax("(", at)]),
                    ")" => items.extend([Piece::Syntax(")", at), Piece::Close]),
                    "\n" => items.push(Piece::Syntax(";", at)),
                    _ => items.push(Piece::Syntax(operator, at)),
                }
                open_groups = open_groups + usize::from(operator == "(") - usize::from(operator == ")");
            } else {
                let target = self.token(levels, is_nested || open_groups > 0);
                match redirect.take() {
                    Some(operator) => command.redirects.push(Redirect { operator, target }),
                    None => command.words.push(target),
                }
            }
        }
        items.push(Piece::Command(command));
        items
    }

    fn operator(&self, at: usize, starts_command: bool) -> Option<&'static str> {
        let own: &[&str] = match (self.is_powershell, starts_command) {
            (true, _) => &[";", "{", "}"],
            (false, true) => &["("],
            (false, false) => &[],
        };
        let shared = ["&&", "||", "|", "&", "\n", "2>&1", "2>", ">>", ">", "<"];
        let rest = &self.text[at..];
        shared.iter().chain(own).copied().find(|operator| rest.starts_with(operator) && !rest.starts_with("{env:"))
    }

    fn token(&mut self, levels: usize, ends_at_parenthesis: bool) -> Token {
        let start = self.offset();
        let mut token = Token { text: String::new(), range: start..start, substitutions: Vec::new() };
        let mut quote = None;
        while let Some(&(at, c)) = self.rest.peek() {
            let ends_word = c.is_whitespace()
                || "&|<>".contains(c)
                || (c == ')' && ends_at_parenthesis)
                || (self.is_powershell && ";}".contains(c));
            if quote.is_none() && ends_word && at > start {
                break;
            }
            self.rest.next();
            let escape = if self.is_powershell { c == '`' && quote != Some('\'') } else { c == '^' && quote.is_none() };
            let opens_substitution =
                self.is_powershell && c == '(' && (quote.is_none() || quote == Some('"') && token.text.ends_with('$'));
            if escape {
                token.text.extend(self.rest.next().map(|(_, escaped)| escaped));
            } else if opens_substitution {
                token.text.truncate(token.text.trim_end_matches(['$', '@']).len());
                token.text.push_str(SUBSTITUTION);
                token.substitutions.push(Substitution { opener: "(", script: self.nested(levels) });
            } else if c == '{' && (token.text.ends_with('$') || self.text[at..].starts_with("{env:")) {
                token.text.push(c);
                while let Some((_, inner)) =
                    self.rest.next_if(|&(_, inner)| !"&|;(".contains(inner) && !token.text.ends_with('}'))
                {
                    token.text.push(inner);
                }
            } else if quote == Some(c) {
                quote = None;
            } else if quote.is_none() && (c == '"' || (c == '\'' && self.is_powershell)) {
                quote = Some(c);
            } else {
                token.text.push(c);
            }
        }
        token.range.end = self.offset();
        token
    }

    fn nested(&mut self, levels: usize) -> Script {
        if let Some(levels) = levels.checked_sub(1) {
            return self.script(levels, true);
        }
        self.limit = Some(Limit::TooDeep);
        self.rest.by_ref().for_each(drop);
        Vec::new()
    }
}
