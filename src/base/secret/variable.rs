//! Names for the variable that is to hold a credential.

use super::{is_credential_name, mask_key};
use crate::base::text::listed;

/// `name` is the variable, header, flag or key that `server` is given the credential in.
pub(crate) fn variable_for(name: &str, server: &str) -> String {
    let is_own_name = is_credential_name(name) && !name.eq_ignore_ascii_case("authorization");
    // `TOKEN` may mean anything in a user's environment, and one vendor's `X-Api-Key` must not reach another.
    let words = super::name_words(name);
    let is_generic = name.contains(char::is_lowercase)
        && words.iter().all(|word| listed(&["x", "api", "key", "apikey", "token", "access", "auth", "secret"], word));
    if is_own_name && (words.len() == 1 || is_generic) {
        return as_variable(&format!("{server}_{}", words.join("_").trim_start_matches("x_")));
    }
    if is_own_name { as_variable(name.trim_start_matches('-')) } else { as_variable(&format!("{server}_TOKEN")) }
}

pub(crate) fn as_variable(name: &str) -> String {
    // Scrubbed first: a token is no longer known by its shape once it is in upper case.
    let name =
        mask_key(name).shortened(60).as_str().replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_ascii_uppercase();
    if name.starts_with(|c: char| c.is_ascii_digit()) { format!("_{name}") } else { name }
}
