//! libyaml's events behind a safe iterator.
#![expect(unsafe_code, reason = "libyaml has only its C interface, and its safe port panics on some input")]

use std::ffi::CStr;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;

use libyaml_rs as libyaml;

pub(super) enum Event {
    Scalar {
        text: String,
        anchor: Option<String>,
        is_string: bool,
    },
    Alias(String),
    /// A list or a map begins, perhaps with an anchor.
    Start(Option<String>),
    ListEnd,
    MapEnd,
    /// The start or the end of a document.
    Other,
}

pub(super) struct Fault {
    pub(super) offset: usize,
    /// One of libyaml's fixed sentences, which quote nothing of the input.
    pub(super) problem: String,
}

/// Gives each event with the bytes that it covers.
pub(super) struct Events<'text> {
    /// The parser points into itself, so it lives in a place that does not move.
    parser: *mut libyaml::yaml_parser_t,
    is_over: bool,
    text: PhantomData<&'text str>,
}

impl<'text> Events<'text> {
    pub(super) fn new(text: &'text str) -> Self {
        let parser = Box::into_raw(Box::<libyaml::yaml_parser_t>::new_uninit()).cast();
        // SAFETY: `parser` is a fresh allocation of the right type, and `text` outlives it through the lifetime.
        // Initialising can fail only for lack of memory, and then this port aborts.
        unsafe {
            let _ = libyaml::yaml_parser_initialize(parser);
            libyaml::yaml_parser_set_encoding(parser, libyaml::YAML_UTF8_ENCODING);
            libyaml::yaml_parser_set_input_string(parser, text.as_ptr(), text.len() as u64);
        }
        Self { parser, is_over: false, text: PhantomData }
    }

    fn fault(&self) -> Fault {
        // SAFETY: the parser is initialised, and `problem` is null or a static C string.
        let (parser, problem) = unsafe { (&*self.parser, owned((&*self.parser).problem.cast())) };
        // A byte that YAML does not allow has an offset, and every other fault has a mark.
        Fault {
            offset: offset(parser.problem_mark.index.max(parser.problem_offset)),
            problem: problem.unwrap_or_default(),
        }
    }
}

impl Iterator for Events<'_> {
    type Item = Result<(Event, Range<usize>), Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.is_over {
            return None;
        }
        let mut raw = MaybeUninit::<libyaml::yaml_event_t>::uninit();
        // SAFETY: the parser is initialised. On success it has filled in `raw`, which is freed once it is copied.
        unsafe {
            if !libyaml::yaml_parser_parse(self.parser, raw.as_mut_ptr()).ok {
                self.is_over = true;
                return Some(Err(self.fault()));
            }
            let raw = raw.assume_init_mut();
            self.is_over = raw.type_ == libyaml::YAML_STREAM_END_EVENT;
            let event = (copied(raw), offset(raw.start_mark.index)..offset(raw.end_mark.index));
            libyaml::yaml_event_delete(raw);
            Some(Ok(event))
        }
    }
}

impl Drop for Events<'_> {
    fn drop(&mut self) {
        // SAFETY: `parser` came from `Box::into_raw`, was initialised, and is not used again.
        unsafe {
            libyaml::yaml_parser_delete(self.parser);
            drop(Box::from_raw(self.parser.cast::<MaybeUninit<libyaml::yaml_parser_t>>()));
        }
    }
}

fn offset(index: u64) -> usize {
    usize::try_from(index).unwrap_or(usize::MAX)
}

/// `raw` has to be an event that the parser has filled in.
unsafe fn copied(raw: &libyaml::yaml_event_t) -> Event {
    // SAFETY: an event's type says which member of its union is set. Anchors and tags are null or C strings, and a
    // scalar's value has `length` bytes.
    unsafe {
        match raw.type_ {
            libyaml::YAML_SCALAR_EVENT => {
                let scalar = raw.data.scalar;
                let text = String::from_utf8_lossy(std::slice::from_raw_parts(scalar.value, offset(scalar.length)));
                let is_string = scalar.style != libyaml::YAML_PLAIN_SCALAR_STYLE
                    || owned(scalar.tag).is_some_and(|tag| tag.ends_with(":str"));
                Event::Scalar { text: text.into_owned(), anchor: owned(scalar.anchor), is_string }
            }
            libyaml::YAML_ALIAS_EVENT => Event::Alias(owned(raw.data.alias.anchor).unwrap_or_default()),
            libyaml::YAML_SEQUENCE_START_EVENT => Event::Start(owned(raw.data.sequence_start.anchor)),
            libyaml::YAML_MAPPING_START_EVENT => Event::Start(owned(raw.data.mapping_start.anchor)),
            libyaml::YAML_SEQUENCE_END_EVENT => Event::ListEnd,
            libyaml::YAML_MAPPING_END_EVENT => Event::MapEnd,
            _ => Event::Other,
        }
    }
}

/// `text` has to be null or a C string.
unsafe fn owned(text: *const u8) -> Option<String> {
    // SAFETY: the caller vouches for a pointer that is not null.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text.cast()) }.to_string_lossy().into_owned())
}
