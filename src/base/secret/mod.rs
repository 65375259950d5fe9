//! Literal credentials: finding them, and masking whatever might be one.

mod literal;
mod mask;
mod name;
mod pairs;
mod variable;

use std::borrow::Cow;
use std::ops::Range;

pub(crate) use literal::{is_placeholder, looks_random, without_auth_scheme};
pub(crate) use mask::{mask, mask_credentials, mask_key, mask_name, mask_path, mask_strictly};
pub(crate) use name::{is_credential_name, words as name_words};
pub(crate) use variable::{as_variable, variable_for};

use crate::base::address::{Reach, UrlParts, find_urls};
use crate::base::text::{Digest, reference, replace_ranges, token_shape};

/// What stands for a secret in a fingerprint.
pub(crate) const MARKER: &str = "<secret>";

/// A literal credential within a value.
pub(crate) struct Secret {
    pub(crate) range: Range<usize>,
    pub(crate) kind: SecretKind,
}

pub(crate) enum SecretKind {
    /// Known by its look; holds what it is, such as "a GitHub token".
    Shaped(&'static str),
    /// The password of a URL.
    UrlPassword { is_local_database: bool },
    /// Known by the name that it travels under.
    Named,
}

/// The credentials in `value`, in order. `name` is the variable, header, flag or key that it is given to.
pub(crate) fn find(name: Option<&str>, value: &str) -> Vec<Secret> {
    // Most values are one plain reference, or a word with no name and nothing to name a part of it.
    let is_reference = || reference::whole(value).is_some_and(|found| found.tail.is_empty() && value.starts_with("${"));
    if is_reference() || (name.is_none() && !value.contains(['=', ':', ' ', '{', '('])) {
        return find_shaped(value);
    }
    let is_named = name.is_some_and(is_credential_name);
    let mut secrets = find_shaped(value);
    if value.contains("://") {
        secrets.extend(find_urls(value).into_iter().filter_map(|url| in_userinfo(value, url, is_named)));
    }
    let mut named: Vec<Range<usize>> = pairs::find(value);
    named.extend(pairs::logins(name, value));
    if let (true, Some(name)) = (is_named, name) {
        named.extend(literal::within(name, value));
    }
    for reference in reference::find(value) {
        if let Some(default) = reference.default.clone().filter(|_| is_credential_name(reference.variable(value))) {
            let found = literal::within(reference.variable(value), &value[default.clone()]);
            named.extend(found.map(|range| shifted(range, default.start)));
        }
    }
    // `jdbc:postgresql://localhost/app?password=…`
    let database = || UrlParts::split(value.trim_start_matches("jdbc:")).filter(|url| !url.is_web());
    let is_local_database =
        !named.is_empty() && database().is_some_and(|url| Reach::of_written(url.host) == Reach::Local);
    let kind = || if is_local_database { SecretKind::UrlPassword { is_local_database } } else { SecretKind::Named };
    secrets.extend(named.into_iter().map(|range| Secret { range, kind: kind() }));
    secrets.extend(in_go_dsn(value));
    merge_overlapping(secrets)
}

/// Only the credentials that are known by their look, for prose in which names mean nothing.
pub(crate) fn find_shaped(value: &str) -> Vec<Secret> {
    token_shape::find(value)
        .into_iter()
        .filter(|token| !is_placeholder(&value[token.body_start..token.range.end]))
        .map(|token| Secret { range: token.range, kind: SecretKind::Shaped(token.name) })
        .collect()
}

/// `value` with each credential replaced by what `stand_in` makes of it.
pub(crate) fn redact<'a>(name: Option<&str>, value: &'a str, stand_in: fn(&str) -> String) -> Cow<'a, str> {
    let secrets = find(name, value);
    if secrets.is_empty() {
        return Cow::Borrowed(value);
    }
    let stand_ins = secrets.into_iter().map(|secret| (secret.range.clone(), stand_in(&value[secret.range])));
    Cow::Owned(replace_ranges(value, stand_ins))
}

/// A stand-in that is the same for every secret.
pub(crate) fn marker(_secret: &str) -> String {
    MARKER.to_owned()
}

/// A stand-in with 12 bits of the secret's hash: enough to tell two tokens apart, too few to guess one from.
pub(crate) fn hint(secret: &str) -> String {
    format!("{MARKER}{}", Digest::of_parts([secret]).hex(3))
}

fn in_userinfo(value: &str, url: Range<usize>, is_named: bool) -> Option<Secret> {
    let parts = UrlParts::split(&value[url.clone()])?;
    let userinfo = shifted(parts.userinfo.clone()?, url.start);
    let text = &value[userinfo.clone()];
    let user_end = reference::leading(text).map_or(0, |user| user.range.end);
    let password = match text[user_end..].find(':') {
        Some(colon) => userinfo.start + user_end + colon + 1..userinfo.end,
        // A DSN has its key where the user's name would be.
        None if (is_named || parts.is_web() || parts.scheme.starts_with("git+http")) && literal::looks_random(text) => {
            userinfo
        }
        None => return None,
    };
    let range = shifted(literal::password(&value[password.clone()])?, password.start);
    let is_local_database = !parts.is_web() && Reach::of_written(parts.host) == Reach::Local;
    Some(Secret { range, kind: SecretKind::UrlPassword { is_local_database } })
}

/// `user:password@tcp(host)/database`.
fn in_go_dsn(value: &str) -> Option<Secret> {
    let (userinfo, address) = value.split_once("@tcp(")?;
    let start = userinfo.find(':').filter(|_| !userinfo.contains("://"))? + 1;
    let is_local_database = Reach::of_written(address.split([':', ')']).next()?) == Reach::Local;
    Some(Secret {
        range: shifted(literal::password(&userinfo[start..])?, start),
        kind: SecretKind::UrlPassword { is_local_database },
    })
}

/// One credential is often found in several ways. The most telling kind wins.
fn merge_overlapping(mut secrets: Vec<Secret>) -> Vec<Secret> {
    secrets.sort_by_key(|secret| secret.range.start);
    secrets.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
            if matches!(kept.kind, SecretKind::Named) {
                std::mem::swap(&mut kept.kind, &mut next.kind);
            }
        }
        overlaps
    });
    secrets
}

fn shifted(range: Range<usize>, by: usize) -> Range<usize> {
    range.start + by..range.end + by
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found<'a>(name: Option<&str>, value: &'a str) -> Vec<&'a str> {
        find(name, value).into_iter().map(|secret| &value[secret.range]).collect()
    }

    #[test]
    fn a_literal_under_a_credential_name_is_a_secret() {
        for (name, value, secret) in [
            ("API_TOKEN", "FAKE-credential-1", "FAKE-credential-1"),
            ("accessToken", "q8Zr2Lm9Xc4V", "q8Zr2Lm9Xc4V"),
            ("DB_PASSWORD", "hunter2", "hunter2"),
            ("GITLAB_PROJECT_TOKEN", "q8Zr2Lm9", "q8Zr2Lm9"),
            ("API_KEYS", "q8Zr2Lm9", "q8Zr2Lm9"),
            ("OPENAI_KEY", "FAKE-credential-1", "FAKE-credential-1"),
            ("PGPASSWORD", "correct horse battery", "correct horse battery"),
            ("MY_PASS", "pa$$w0rd!", "pa$$w0rd!"),
            ("Authorization", "Bearer q8Zr2Lm9Xc4V", "q8Zr2Lm9Xc4V"),
            ("API_KEY", "${OTHER:-q8Zr2Lm9Xc4V}", "q8Zr2Lm9Xc4V"),
            (
                "AWS_SECRET_ACCESS_KEY",
                "/q8Zr2Lm9Xc4Vb8Nw1Kd6Hs3/Jt5Yp0Uq8Zr2Lm9",
                "/q8Zr2Lm9Xc4Vb8Nw1Kd6Hs3/Jt5Yp0Uq8Zr2Lm9",
            ),
            ("SENTRY_DSN", "https://a1b2c3d4e5f6a7b8@a.example/1", "a1b2c3d4e5f6a7b8"),
        ] {
            assert_eq!(found(Some(name), value), [secret], "{name}");
        }
    }

    #[test]
    fn references_placeholders_and_settings_are_not() {
        for value in [
            "",
            "${T}",
            "Bearer ${input:t}",
            "${T:-}",
            "$input:github_token",
            "$(gh auth token)",
            "op://vault/item/field",
            "<key>",
            "[API KEY]",
            "{token}",
            "xxxx",
            "sk-...",
            "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
            "your-api-key-here",
            "yourApiKey",
            "YOUR_CONTEXT7_KEY",
            "TU_CLAVE_AQUÍ",
            "ВАШ_КЛЮЧ",
            "你的密钥",
            "sua_chave_aqui",
            "changeme",
            "TODO",
            "./key.pem",
            "~/.ssh/id",
            "C:\\keys\\a.json",
            "secrets/key.json",
            "4096",
            "true",
            "none",
            "test-token",
            "Bearer",
            "Basic ${USER}:${PASS}",
            "https://a.example/token",
        ] {
            assert!(found(Some("API_TOKEN"), value).is_empty(), "{value}");
        }
    }

    #[test]
    fn names_that_only_describe_a_credential_are_not_credentials() {
        for name in [
            "PUBLIC_KEY", "KEYBOARD_LAYOUT", "AUTH_URL", "PASS_THROUGH", "TOKEN_FILE", "bearer_token_env_var",
            "SONAR_PROJECT_KEY", "API_KEY_HEADER", "--no-auth", "MAX_TOKENS", "PATH", "SECRET_NAME",
        ] {
            assert!(found(Some(name), "q8Zr2Lm9Xc4V").is_empty(), "{name}");
        }
    }

    #[test]
    fn secrets_are_found_within_other_text() {
        for value in [
            "--api-key=q8Zr2Lm9",
            "TOKEN=q8Zr2Lm9 node x",
            "x --token 'q8Zr2Lm9' y",
            "X-Api-Key: q8Zr2Lm9",
            "Authorization:Bearer q8Zr2Lm9",
            r#"{"a": 1, "apiKey": "q8Zr2Lm9"}"#,
            r#""{\"apiKey\":\"q8Zr2Lm9\"}""#,
            "https://a.example/mcp?x=1&api_key=q8Zr2Lm9&y=2",
            "Server=db;Password=q8Zr2Lm9;Port=1",
            "postgres://u:q8Zr2Lm9@db.example/app",
            "redis://:q8Zr2Lm9@db.example",
            "${API_TOKEN:-q8Zr2Lm9}",
            "/token:q8Zr2Lm9",
            "u:q8Zr2Lm9@tcp(db.example)/d",
            "Driver=x;UID=sa;PWD=q8Zr2Lm9",
            "x --pwd q8Zr2Lm9",
            "curl -u 'admin:q8Zr2Lm9' https://a.example",
            "git+https://q8Zr2Lm9@a.example/b",
        ] {
            assert_eq!(found(None, value), ["q8Zr2Lm9"], "{value}");
        }
    }

    #[test]
    fn a_password_is_found_whole() {
        for (value, password) in [
            ("Server=a;User Id=sa;Password=Xy7k&q8 Zr,2;Port=1", "Xy7k&q8 Zr,2"),
            ("Password=Xy7k&q8;Data Source=a", "Xy7k&q8"),
            ("postgres://app:p@q8Zr2Lm9/x@db.example/app", "p@q8Zr2Lm9/x"),
            ("https://u:q8Zr2Lm9@npm.example/@acme/a", "q8Zr2Lm9"),
            ("postgres://u:q8Zr2Lm9@db/app?as=a@b.example", "q8Zr2Lm9"),
            ("cd a;password=q8Zr2Lm9 node x", "q8Zr2Lm9"),
        ] {
            assert_eq!(found(None, value), [password], "{value}");
        }
    }

    #[test]
    fn ordinary_arguments_hold_none() {
        for value in [
            "auth:login",
            "docker run -u 1000:1000 x",
            "curl -u admin:$PASS x",
            "Server=a;Password=${DB_PASSWORD};",
            "AZURE_TOKEN_CREDENTIALS=AzureCliCredential",
            "JWT_EXPIRES_IN=7d",
            "SECRET_MANAGER=gcp",
            "PRIMARY_KEY=id",
            "DSN=:memory:",
            "x --storage-key notes",
            "API_KEY=my-openai-key",
            "acme/auth:v1.2.3",
            "--auth=oauth",
            "ssh://git@a.example/r",
            "postgres://u:${PASS}@db/app",
            "postgres://user:password@db.example/app",
            "TOKEN=$(cat t) node x",
            "${input:api_key}",
            "x --token --verbose",
            "https://a.example/?token=YOUR_TOKEN&pro=1",
            "key=value",
            "token-counter==1.2.0",
            "Authorization: Bearer ${T}",
        ] {
            assert!(found(None, value).is_empty(), "{value}");
        }
    }
}
