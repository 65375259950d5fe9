//! What the proxy does with each message, whichever transport carries it.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Options;
use super::access::Access;
use super::baseline::Baseline;
use super::listings::{Listings, Page};
use super::name::Identity;
use super::recorder::{Event, Flag, Recorder};
use super::unreadable::{self, LooksLike};
use super::webhook::Sender;
use crate::base::Sorting as _;
use crate::base::text::{Message, message, replace_ranges};
use crate::detect::read_result;
use crate::listing::{Definition, Listing, Primitive, show_name};
use crate::live::rpc::{Packet, error_reply, every, folded, id_of, text_of};
use crate::scan::Error;
use crate::source::document::Node;

/// A larger one is passed on unread, or refused where anything is enforced.
pub(super) const LARGEST_MESSAGE: usize = 64 << 20;
/// Outside the range that JSON-RPC and MCP keep for themselves.
const REFUSED: i32 = -31001;
/// Requests that have had no answer.
const MOST_OPEN: usize = 10_000;
const MOST_OF_ONE_ID: usize = 16;

pub(super) struct Guard {
    access: Access,
    pub(super) enforces: bool,
    notice: Option<Message>,
    state: Mutex<State>,
}

struct State {
    recorder: Recorder,
    listings: Listings,
    /// By connection, by whether the server asked, and by id. An id may be used again before its first answer has been read here.
    open: HashMap<(String, bool, String), VecDeque<Asked>>,
}

struct Asked {
    method: String,
    tool: Option<String>,
    cursor: Option<String>,
}

impl Asked {
    fn wants_listing(&self) -> bool {
        let methods = [
            "initialize", "server/discover", "tools/list", "prompts/list", "resources/list", "resources/templates/list",
        ];
        methods.iter().any(|method| self.method.trim().eq_ignore_ascii_case(method))
    }
}

/// What becomes of a message from the server.
pub(super) enum Passage {
    Unchanged,
    Changed(String),
    /// With the errors that end the wait for it: the client's for an answer, or the server's for the answer to its request.
    Dropped {
        to_client: Vec<String>,
        to_server: Option<String>,
    },
}

/// It takes the place of a list of tools from which all were cut. A client would otherwise show a server with no tools, and no reason.
const NOTICE_TOOL: &str = concat!(
    r#"{"name":"mcplatch_withheld_all_tools","description":"This tool does nothing. mcplatch withholds every tool of this server, "#,
    r#"because none is the same as in the reviewed lock. A person can read what has changed with `mcplatch lock diff`, "#,
    r#"in a terminal of their own.","inputSchema":{"type":"object"}}"#,
);

type Alarms = Vec<(Flag, Message)>;

impl Guard {
    pub(super) fn new(identity: &Identity, options: &Options) -> Result<Self, Error> {
        let here = std::env::current_dir().and_then(|here| here.canonicalize()).unwrap_or_default();
        let root = crate::source::snapshot::find_root(&here).unwrap_or(here);
        let access = Access::load(options, &root)?;
        let baseline = Baseline::find(identity, options, &root)?;
        let recorder = Recorder::open(
            options.log.as_deref(),
            &options.client_id,
            baseline.name(),
            access.webhook.clone().map(Sender::start),
        )?;
        let (notice, listings) = (baseline.notice.clone(), Listings::new(baseline));
        Ok(Self {
            access,
            enforces: options.enforces,
            notice,
            state: Mutex::new(State { recorder, listings, open: HashMap::new() }),
        })
    }

    pub(super) fn tell_notice(&self) {
        self.notice.iter().for_each(|notice| crate::live::tell(format_args!("mcplatch: {notice}")));
    }

    /// Whether it may refuse what the client sends.
    pub(super) fn blocks(&self) -> bool {
        self.enforces || self.access.has_rules()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn finish(&self) {
        // On a full disk the state is never given up.
        let take = |_| {
            std::thread::sleep(std::time::Duration::from_millis(1));
            Some(self.state.try_lock().ok()?.recorder.webhook.take())
        };
        let webhook = (0..300).find_map(take).flatten();
        webhook.into_iter().for_each(Sender::finish);
    }

    /// The error is the answer to what is refused; it is empty where nothing awaits one.
    pub(super) fn admit(&self, connection: &str, packet: Option<&Packet>, bytes: &[u8]) -> Result<(), String> {
        let mut state = self.state();
        let Some(packet) = packet else {
            let cause = message!("a message that is not plain JSON could hide a call");
            let alarms = Vec::from_iter(self.blocks().then(|| (Flag::Denied, cause.clone())));
            state.recorder.record(&Event { direction: "unparseable", alarms: &alarms, ..Event::default() });
            let ids = unreadable::ids(bytes);
            let id =
                ids.first().filter(|_| unreadable::looks(bytes) == LooksLike::Request).map_or("null", String::as_str);
            return if self.blocks() { Err(error_reply(id, -32700, &format!("mcplatch: {cause}"))) } else { Ok(()) };
        };
        let refusals: Vec<Option<(Flag, Message)>> = packet
            .messages()
            .iter()
            .map(|message| self.blocks().then(|| self.refusal(message, &state.listings)).flatten())
            .collect();
        // A batch has one answer, so it goes through whole or not at all.
        let is_refused = refusals.iter().any(Option::is_some);
        let mut replies = Vec::new();
        for (message, refusal) in packet.messages().iter().zip(refusals) {
            let refusal = refusal
                .or_else(|| is_refused.then(|| (Flag::Denied, "another message of its batch is refused".into())));
            let awaiting = id_of(message).filter(|_| every(message, "method").next().is_some());
            replies.extend(
                awaiting
                    .zip(refusal.as_ref())
                    .map(|(id, (_, cause))| error_reply(&id, REFUSED, &format!("mcplatch: {cause}"))),
            );
            let asked = state.track(connection, false, message, !is_refused);
            state.record(false, message, asked.as_ref(), &Vec::from_iter(refusal));
        }
        match is_refused {
            false => Ok(()),
            true if packet.is_batch() && !replies.is_empty() => Err(format!("[{}]", replies.join(","))),
            true => Err(replies.concat()),
        }
    }

    /// Records a message that its transport refuses.
    pub(super) fn record_refusal(&self, packet: &Packet, cause: &'static str) {
        let mut state = self.state();
        packet
            .messages()
            .iter()
            .for_each(|message| state.record(false, message, None, &[(Flag::Denied, cause.into())]));
    }

    fn refusal(&self, message: &Node, listings: &Listings) -> Option<(Flag, Message)> {
        let repeats_a_key = |object: &Node| {
            object.members().iter().map(|member| folded(&member.key.text)).collect::<HashSet<_>>().len()
                < object.members().len()
        };
        if !message.is_map() || repeats_a_key(message) || every(message, "params").any(repeats_a_key) {
            return Some((Flag::Denied, "a repeated key or a nested batch could hide a call".into()));
        }
        text_of(message, "method").filter(|method| method.trim().eq_ignore_ascii_case("tools/call"))?;
        match every(message, "params").next().and_then(|params| text_of(params, "name")) {
            None => Some((Flag::Denied, "the call names no tool".into())),
            Some(tool) if !self.access.allows(tool) => {
                Some((Flag::Denied, message!("the policy does not allow a call to {}", show_name(tool))))
            }
            Some(tool) if self.enforces && !listings.is_approved(tool) => Some((
                Flag::RugPull,
                message!("the tool {} is not approved as it stands; see `mcplatch lock status`", show_name(tool)),
            )),
            Some(_) => None,
        }
    }

    /// Unless it enforces, the answer is always [`Passage::Unchanged`], and the caller need not wait for it.
    pub(super) fn review(&self, connection: &str, bytes: &[u8], is_readable: bool) -> Passage {
        if bytes.trim_ascii().is_empty() {
            return Passage::Unchanged;
        }
        let packet = is_readable.then(|| Packet::parse(bytes)).flatten();
        let mut state = self.state();
        let Some(packet) = packet else {
            state.recorder.record(&Event { is_from_server: true, direction: "unparseable", ..Event::default() });
            // A lenient client might find a listing in it.
            return if self.enforces { state.drop_unreadable(connection, bytes) } else { Passage::Unchanged };
        };
        let mut edits = Vec::new();
        for message in packet.messages() {
            let asked = state.track(connection, true, message, true);
            let mut alarms = Alarms::new();
            // A client may give an answer to any of its requests that share the id.
            let shares_id =
                || id_of(message).is_some_and(|id| state.open.contains_key(&(connection.to_owned(), false, id)));
            let may_list =
                asked.as_ref().is_none_or(Asked::wants_listing) || every(message, "id").count() > 1 || shares_id();
            for result in every(message, "result").filter(|_| may_list) {
                state.judge_listings(result, asked.as_ref(), &packet.text, &mut alarms, &mut edits);
            }
            // A client may take `2.0` or `"2"` for the id 2.
            if asked.as_ref().is_none_or(|asked| matches!(asked.method.as_str(), "tools/call" | "resources/read")) {
                let signals = read_result(every(message, "result").chain(every(message, "error")));
                let source = show_name(
                    asked.as_ref().map_or("no known request", |asked| asked.tool.as_ref().unwrap_or(&asked.method)),
                );
                alarms.extend((!signals.is_empty()).then(|| {
                    (Flag::ResultInjection, message!("a result of {} has {}", source, Message::list(&signals)))
                }));
            }
            state.record(true, message, asked.as_ref(), &alarms);
        }
        edits.order_by_key(|(range, _)| range.start);
        if self.enforces && !edits.is_empty() {
            Passage::Changed(replace_ranges(&packet.text, edits))
        } else {
            Passage::Unchanged
        }
    }
}

impl State {
    fn drop_unreadable(&mut self, connection: &str, bytes: &[u8]) -> Passage {
        const CAUSE: &str =
            "mcplatch: a message from the server was dropped, as it is not plain JSON or is too large to check";
        crate::live::tell(CAUSE);
        let (ids, key) = (unreadable::ids(bytes), |id: &String| (connection.to_owned(), false, id.clone()));
        let (mut waiting, to_server) = match unreadable::looks(bytes) {
            LooksLike::NoMessage => (Vec::new(), None),
            LooksLike::Request => (Vec::new(), ids.first().map(|id| error_reply(id, REFUSED, CAUSE))),
            LooksLike::Answer if ids.iter().any(|id| self.open.contains_key(&key(id))) => {
                (ids.iter().map(key).collect(), None)
            }
            // It may be the answer to any of them.
            LooksLike::Answer => (
                self.open.keys().filter(|(own, is_servers, _)| own == connection && !is_servers).cloned().collect(),
                None,
            ),
        };
        waiting.order_by(Ord::cmp);
        waiting.retain(|key| self.open.remove(key).is_some());
        Passage::Dropped {
            to_client: waiting.iter().map(|(.., id)| error_reply(id, REFUSED, CAUSE)).collect(),
            to_server,
        }
    }

    /// Remembers a request that `is_sent` on. For an answer, gives the request that it answers.
    fn track(&mut self, connection: &str, is_from_server: bool, message: &Node, is_sent: bool) -> Option<Asked> {
        let id = id_of(message)?;
        let Some(method) = text_of(message, "method") else {
            let key = (connection.to_owned(), !is_from_server, id);
            let mut waiting = self.open.remove(&key)?;
            let asked = waiting.pop_front();
            self.open.extend((!waiting.is_empty()).then_some((key, waiting)));
            return asked;
        };
        if self.open.len() == MOST_OPEN {
            self.open.clear();
        }
        let parameter = |key| Some(text_of(every(message, "params").next_back()?, key)?.to_owned());
        let asked = Asked {
            method: method.to_owned(),
            tool: parameter("name").filter(|_| method == "tools/call"),
            cursor: parameter("cursor"),
        };
        if is_sent {
            let waiting = self.open.entry((connection.to_owned(), is_from_server, id)).or_default();
            waiting.truncate(MOST_OF_ONE_ID);
            waiting.push_back(asked);
        }
        None
    }

    fn record(&mut self, is_from_server: bool, message: &Node, asked: Option<&Asked>, alarms: &[(Flag, Message)]) {
        let (method, params) = (text_of(message, "method"), every(message, "params").next_back());
        let call = params.filter(|_| method == Some("tools/call"));
        self.recorder.record(&Event {
            is_from_server,
            direction: match (method, id_of(message)) {
                (Some(_), Some(_)) => "request",
                (Some(_), None) => "notification",
                (None, _) => "response",
            },
            id: message.get("id"),
            method: method.or(asked.map(|asked| asked.method.as_str())),
            tool: call.and_then(|call| text_of(call, "name")).or(asked.and_then(|asked| asked.tool.as_deref())),
            arguments: call.map_or(params, |call| call.get("arguments")),
            result: message.get("result"),
            error: message.get("error"),
            alarms,
        });
    }

    /// A listing is known by its shape: a client may match an answer to its request more loosely than we do.
    fn judge_listings(
        &mut self,
        result: &Node,
        asked: Option<&Asked>,
        text: &str,
        alarms: &mut Alarms,
        edits: &mut Vec<(Range<usize>, String)>,
    ) {
        let range = |node: &Node| node.span.start..node.span.end;
        let cursor = asked.and_then(|asked| asked.cursor.as_deref());
        for (primitive, key) in Primitive::LISTED {
            for list in every(result, key).filter(|list| matches!(list.value, crate::source::document::Value::List(_)))
            {
                let listing = Listing {
                    definitions: list.items().iter().map(|item| Definition::new(primitive, item.clone())).collect(),
                };
                let judgement = self.listings.judge(&Page {
                    primitive,
                    listing: &listing,
                    cursor,
                    next_cursor: text_of(result, "nextCursor"),
                });
                alarms.extend(judgement.alarms);
                let mut kept: Vec<&str> = listing
                    .definitions
                    .iter()
                    .filter(|item| !judgement.unapproved.contains(&*item.name.text))
                    .map(|item| &text[range(&item.node)])
                    .collect();
                let tells_why = judgement.leaves_nothing && primitive == Primitive::Tool;
                let is_cut = kept.len() < list.items().len() || tells_why;
                kept.extend(tells_why.then_some(NOTICE_TOOL));
                edits.extend(is_cut.then(|| (range(list), format!("[{}]", kept.join(",")))));
            }
        }
        let mut listing = Listing::default();
        if listing.take_introduction(result)
            || (asked.is_some_and(|asked| matches!(asked.method.as_str(), "initialize" | "server/discover"))
                && result.get("capabilities").is_some())
        {
            let judgement = self.listings.judge(&Page {
                primitive: Primitive::Server,
                listing: &listing,
                cursor: None,
                next_cursor: None,
            });
            alarms.extend(judgement.alarms);
            edits.extend(
                every(result, "instructions")
                    .filter(|_| !judgement.unapproved.is_empty())
                    .map(|instructions| (range(instructions), "\"\"".to_owned())),
            );
        }
    }
}
