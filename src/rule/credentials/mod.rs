//! Rules on credentials.

mod secret_env;
mod secret_header;
mod secret_inline;
mod secret_redirected;

use super::Rule;

pub(super) static RULES: &[&Rule] =
    &[&secret_env::RULE, &secret_header::RULE, &secret_inline::RULE, &secret_redirected::RULE];
