//! Whether a request is sent again, and when.

use std::time::Duration;

use super::reply::Reply;

const MOST_ATTEMPTS: u32 = 3;

/// How long a rate limit is waited out. One that lasts longer is a failure.
#[derive(Clone, Copy)]
pub(crate) enum Patience {
    /// Two minutes, since a pull request's job should not idle.
    Short,
    /// A little over the hour after which GitHub's limit starts afresh. The function tells the user of a wait.
    Long(fn(Duration)),
}

impl Patience {
    /// Whether to make this pause.
    pub(super) fn takes(self, pause: Duration) -> bool {
        let Self::Long(announce) = self else { return pause.as_secs() <= 120 };
        let is_taken = pause.as_secs() <= 3700;
        if is_taken && pause.as_secs() > 1 {
            announce(pause);
        }
        is_taken
    }
}

/// `reply` is `None` if there was none, `attempt` counts from 0, and `now` is in seconds since 1970.
pub(super) fn pause(reply: Option<&Reply>, is_read: bool, attempt: u32, now: i64) -> Option<Duration> {
    let pause = match reply {
        _ if attempt + 1 == MOST_ATTEMPTS => return None,
        // A rate limit refuses a request before it has any effect, so even a write may be repeated.
        Some(reply) if matches!(reply.status.as_u16(), 403 | 429) => rate_limit(reply, attempt, now)?,
        // After any other failure, a write may have been carried out.
        _ if is_read && reply.is_none_or(|reply| reply.status.is_server_error()) => {
            Duration::from_millis(250 << (2 * attempt))
        }
        _ => return None,
    };
    Some(pause)
}

fn rate_limit(reply: &Reply, attempt: u32, now: i64) -> Option<Duration> {
    let number = |name: &str| reply.header(name)?.trim().parse::<i64>().ok();
    // GitLab's headers have GitHub's names, without the prefix.
    let reset_by = |prefix: &str| {
        number(&format!("{prefix}ratelimit-reset"))
            .filter(|_| number(&format!("{prefix}ratelimit-remaining")) == Some(0))
    };
    let until_reset =
        || reset_by("x-").or_else(|| reset_by("")).map(|reset| reset.saturating_sub(now).saturating_add(1));
    let is_unannounced =
        reply.status == 429 || reply.explanation().is_some_and(|text| text.contains("secondary rate limit"));
    let seconds = number("retry-after").or_else(until_reset).or(is_unannounced.then_some(60 << attempt))?;
    Some(Duration::from_secs(seconds.max(0).cast_unsigned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seconds(status: u16, headers: &[(&'static str, &str)], message: &str, is_read: bool) -> Option<u64> {
        let headers =
            headers.iter().map(|(name, value)| (http::HeaderName::from_static(name), value.parse().unwrap())).collect();
        let reply = Reply {
            status: status.try_into().unwrap(),
            headers,
            body: format!(r#"{{"message": "{message}"}}"#).into(),
        };
        pause(Some(&reply), is_read, 0, 1000).filter(|pause| Patience::Short.takes(*pause)).map(|pause| pause.as_secs())
    }

    #[test]
    fn a_rate_limit_is_waited_out_as_the_reply_says() {
        let spent = |reset| [("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", reset)];
        assert_eq!(seconds(403, &[("retry-after", "7")], "", false), Some(7));
        assert_eq!(seconds(403, &spent("1030"), "", true), Some(31));
        assert_eq!(seconds(403, &spent("4600"), "", true), None, "too long to wait");
        assert_eq!(seconds(403, &[], "You have exceeded a secondary rate limit", false), Some(60));
        assert_eq!(
            seconds(
                403,
                &[("x-ratelimit-remaining", "9"), ("x-ratelimit-reset", "1030")],
                "Resource not accessible",
                true
            ),
            None
        );
    }

    #[test]
    fn only_a_read_is_repeated_after_a_fault() {
        assert_eq!(
            (seconds(502, &[], "", true), seconds(502, &[], "", false), seconds(404, &[], "", true)),
            (Some(0), None, None)
        );
        assert_eq!(
            [pause(None, true, 1, 0), pause(None, true, 2, 0), pause(None, false, 0, 0)],
            [Some(Duration::from_secs(1)), None, None]
        );
    }
}
