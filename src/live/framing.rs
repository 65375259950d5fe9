//! Cuts a stream of bytes into lines, or into server-sent events, however it arrives.

/// What has come and is not yet a whole line.
#[derive(Default)]
pub(super) struct Lines {
    buffer: Vec<u8>,
    start: usize,
    /// No line ends between `start` and here.
    searched: usize,
}

impl Lines {
    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.buffer.drain(..self.start);
        (self.start, self.searched) = (0, self.searched - self.start);
        self.buffer.extend(bytes);
    }

    pub(super) fn pending(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    /// With its line feed.
    pub(super) fn next_line(&mut self) -> Option<&[u8]> {
        self.up_to(|byte| byte == b'\n')
    }

    fn up_to(&mut self, is_end: fn(u8) -> bool) -> Option<&[u8]> {
        let found = self.buffer[self.searched..].iter().position(|byte| is_end(*byte));
        self.searched = found.map_or(self.buffer.len(), |at| self.searched + at + 1);
        found?;
        let start = std::mem::replace(&mut self.start, self.searched);
        Some(&self.buffer[start..self.start])
    }
}

#[derive(Default)]
pub(super) struct Event {
    /// As it came, comments included. The events of a stream add up to all its bytes.
    pub(super) raw: Vec<u8>,
    /// Empty for `message`.
    pub(super) name: String,
    pub(super) data: Vec<u8>,
    pub(super) id: Option<String>,
    /// In milliseconds.
    pub(super) retry: Option<u64>,
}

#[derive(Default)]
pub(super) struct Events {
    lines: Lines,
    current: Event,
    follows_return: bool,
}

impl Events {
    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.lines.push(bytes);
    }

    /// The size of the event that has not ended yet.
    pub(super) fn pending(&self) -> usize {
        self.current.raw.len() + self.lines.pending().len()
    }

    /// The whole lines of the event that has not ended yet.
    pub(super) fn unfinished(&self) -> &[u8] {
        &self.current.raw
    }

    pub(super) fn next_event(&mut self) -> Option<Event> {
        loop {
            let line = self.lines.up_to(|byte| matches!(byte, b'\n' | b'\r'))?;
            self.current.raw.extend(line);
            let is_rest_of_crlf = std::mem::replace(&mut self.follows_return, line.ends_with(b"\r")) && line == b"\n";
            let line = &line[..line.len() - 1];
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
            if is_rest_of_crlf {
                continue;
            }
            if line.is_empty() {
                self.current.data.pop();
                // Some clients wait for the whole line end before they act on an event.
                if self.follows_return && self.lines.pending().starts_with(b"\n") {
                    self.follows_return = false;
                    self.current.raw.extend(self.lines.next_line().unwrap_or_default());
                }
                return Some(std::mem::take(&mut self.current));
            }
            let (field, value) = line.split_at(line.iter().position(|byte| *byte == b':').unwrap_or(line.len()));
            let value = value.strip_prefix(b": ").or_else(|| value.strip_prefix(b":")).unwrap_or(value);
            let text = || String::from_utf8_lossy(value).into_owned();
            match field {
                b"data" => self.current.data.extend(value.iter().chain(b"\n")),
                b"event" => self.current.name = if value == b"message" { String::new() } else { text() },
                b"id" => self.current.id = Some(text()),
                b"retry" => self.current.retry = text().parse().ok(),
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_are_the_same_however_the_stream_is_cut_and_its_lines_end() {
        for end in ["\n", "\r\n", "\r"] {
            let stream = "\u{feff}event: endpoint\ndata:/a\n\n: note\nid: 7\ndata: 1\ndata: 2\n\n".replace('\n', end);
            for size in 1..=stream.len() {
                let (mut events, mut found) = (Events::default(), Vec::new());
                for chunk in stream.as_bytes().chunks(size) {
                    events.push(chunk);
                    found.extend(
                        std::iter::from_fn(|| events.next_event()).map(|event| (event.name, event.data, event.id)),
                    );
                }
                assert_eq!(
                    found,
                    [("endpoint".into(), b"/a".into(), None), (String::new(), b"1\n2".into(), Some("7".into()))]
                );
            }
        }
    }
}
