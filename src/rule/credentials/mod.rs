//! Rules on credentials.

pub(super) mod secret_env;
pub(super) mod secret_header;
pub(super) mod secret_inline;
pub(super) mod secret_redirected;
