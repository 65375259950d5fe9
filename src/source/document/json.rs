use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions, ast};

use super::json_builder::Builder;
use super::{DEEPEST, Member, Node, ParseError, Value, unquoted};
use crate::base::text::{Span, Spanned};

/// Comments and trailing commas, and nothing else: clients differ on what they make of the rest.
const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) fn parse(text: &str, most_values: usize) -> Result<Option<Node>, ParseError> {
    let mut builder = Builder::new(text, most_values);
    match builder.document() {
        Some(root) => return Ok(Some(root)),
        None if builder.is_full() => return Err(ParseError::too_large()),
        None => drop(builder),
    }
    // Only the crate's own parser says what is wrong.
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &JSONC).map_err(|error| {
        let at = error.range().start;
        match error.kind() {
            ParseErrorKind::NestingDepthExceeded => ParseError::too_deep(at),
            kind => ParseError::of_syntax(Span::at(at), unquoted(&kind.to_string())),
        }
    })?;
    parsed.value.map(|root| convert(root, 1)).transpose()
}

fn convert(node: ast::Value<'_>, depth: usize) -> Result<Node, ParseError> {
    let span = span_of(node.range());
    let value = match node {
        ast::Value::Array(_) | ast::Value::Object(_) if depth > DEEPEST => {
            return Err(ParseError::too_deep(span.start));
        }
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(literal) => Value::Bool(literal.value),
        ast::Value::NumberLit(literal) => Value::Number(literal.value.into()),
        ast::Value::StringLit(literal) => Value::String(literal.value.into()),
        ast::Value::Array(array) => {
            Value::List(array.elements.into_iter().map(|item| convert(item, depth + 1)).collect::<Result<_, _>>()?)
        }
        ast::Value::Object(object) => {
            let member = |property: ast::ObjectProp<'_>| {
                let key = Spanned::new(property.name.as_str(), span_of(property.name.range()));
                Ok(Member { key, value: convert(property.value, depth + 1)? })
            };
            Value::Map(object.properties.into_iter().map(member).collect::<Result<_, _>>()?)
        }
    };
    Ok(Node { value, span })
}

fn span_of(range: Range) -> Span {
    Span::new(range.start, range.end)
}
