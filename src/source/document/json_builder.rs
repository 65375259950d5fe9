//! Builds the tree of well-formed JSONC straight from its tokens, without a syntax tree in between.

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use super::{DEEPEST, Member, Node, Value};
use crate::base::text::{Span, Spanned};

pub(super) struct Builder<'a> {
    scanner: Scanner<'a>,
    /// Of all the containers that are open.
    members: Vec<Member>,
    items: Vec<Node>,
    /// How many more values it takes.
    room: usize,
}

impl<'a> Builder<'a> {
    pub(super) fn new(text: &'a str, room: usize) -> Self {
        let options = ScannerOptions {
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        Self { scanner: Scanner::new(text, &options), members: Vec::new(), items: Vec::new(), room }
    }

    pub(super) fn is_full(&self) -> bool {
        self.room == 0
    }

    /// `None` if it is empty, or has any fault.
    pub(super) fn document(&mut self) -> Option<Node> {
        let first = self.next()??;
        let root = self.value(first, 1)?;
        self.next()?.is_none().then_some(root)
    }

    /// The inner `None` is the end of the text.
    fn next(&mut self) -> Option<Option<Token<'a>>> {
        loop {
            match self.scanner.scan().ok()? {
                Some(Token::CommentLine(_) | Token::CommentBlock(_)) => {}
                token => return Some(token),
            }
        }
    }

    fn value(&mut self, first: Token<'a>, depth: usize) -> Option<Node> {
        self.room = self.room.checked_sub(1)?;
        let start = self.scanner.token_start();
        let value = match first {
            Token::Null => Value::Null,
            Token::Boolean(value) => Value::Bool(value),
            Token::Number(digits) => Value::Number(digits.into()),
            Token::String(text) => Value::String(text.into()),
            Token::OpenBracket if depth <= DEEPEST => {
                let outer = self.items.len();
                self.each_until(&Token::CloseBracket, |builder, first| {
                    builder.value(first, depth + 1).map(|item| builder.items.push(item))
                })?;
                Value::List(self.items.drain(outer..).collect())
            }
            Token::OpenBrace if depth <= DEEPEST => {
                let outer = self.members.len();
                self.each_until(&Token::CloseBrace, |builder, key| {
                    builder.member(key, depth + 1).map(|member| builder.members.push(member))
                })?;
                Value::Map(self.members.drain(outer..).collect())
            }
            _ => return None,
        };
        Some(Node { value, span: Span::new(start, self.scanner.token_end()) })
    }

    fn member(&mut self, key: Token<'a>, depth: usize) -> Option<Member> {
        let Token::String(key) = key else { return None };
        let key = Spanned::new(key, Span::new(self.scanner.token_start(), self.scanner.token_end()));
        matches!(self.next()??, Token::Colon).then_some(())?;
        let first = self.next()??;
        Some(Member { key, value: self.value(first, depth)? })
    }

    fn each_until(
        &mut self,
        close: &Token<'a>,
        mut take: impl FnMut(&mut Self, Token<'a>) -> Option<()>,
    ) -> Option<()> {
        loop {
            match self.next()?? {
                token if token == *close => return Some(()),
                token => take(self, token)?,
            }
            match self.next()?? {
                Token::Comma => {}
                token => return (token == *close).then_some(()),
            }
        }
    }
}
