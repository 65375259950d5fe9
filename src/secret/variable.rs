//! Names for the variable that is to hold a credential.

use super::{is_credential_name, mask_key};

/// `name` is the variable, header, flag or key that `server` is given the credential in.
pub(crate) fn variable_for(name: &str, server: &str) -> String {
    let is_own_name = is_credential_name(name) && !name.eq_ignore_ascii_case("authorization");
    // `TOKEN` alone may mean anything in a user's environment.
    if is_own_name && super::name_words(name).len() == 1 {
        return as_variable(&format!("{server}_{}", name.trim_start_matches('-')));
    }
    if is_own_name { as_variable(name.trim_start_matches('-')) } else { as_variable(&format!("{server}_TOKEN")) }
}

pub(crate) fn as_variable(name: &str) -> String {
    // Scrubbed first: a token is no longer known by its shape once it is in upper case.
    let name =
        mask_key(name).shortened(60).as_str().replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_ascii_uppercase();
    if name.starts_with(|c: char| c.is_ascii_digit()) { format!("_{name}") } else { name }
}
