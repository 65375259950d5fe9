//! Goes from an item's commands to every unit of code that they reach, nearest first.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use super::cache::CodeCache;
use super::files::Files;
use super::lookup::{Finder, Reached};
use super::place::Place;
use super::unit::Start;
use crate::base::text::{Span, Spanned, path};
use crate::command::{Language, Use, UseKind};
use crate::model::code::{Code, CodeLimit, CodePart, UnitKind};
use crate::model::{Item, Slot};
use crate::source::snapshot::{ReadError, Snapshot};

/// For all the items of a tree together, since each of many items may lead to the same large web of scripts.
const MOST_USES: usize = 1_000_000;
const MOST_EXCERPTED: usize = 16 << 20;

pub(in crate::surface) struct Follower<'a> {
    finder: Finder<'a>,
    uses_followed: usize,
}

/// A unit's name, its language and its working folder. From another folder, its relative paths mean other files.
type Visit = (Arc<str>, Option<Language>, Option<Rc<str>>);

/// What has been found for one item.
#[derive(Default)]
struct Search {
    code: Code,
    /// For each part, where it runs and how many others led to it.
    places: Vec<(Place, usize)>,
    seen: HashSet<Visit>,
    bytes: usize,
}

impl<'a> Follower<'a> {
    pub(in crate::surface) fn new(snapshot: &'a dyn Snapshot, cache: &'a CodeCache) -> Self {
        Self { finder: Finder::new(Files::new(snapshot, cache)), uses_followed: 0 }
    }

    pub(in crate::surface) fn files(&mut self) -> &mut Files<'a> {
        &mut self.finder.files
    }

    pub(in crate::surface) fn code_of(&mut self, item: &Item, project: &str) -> Result<Code, ReadError> {
        let mut search = Search::default();
        let mut start = Place::new(project);
        for folder in item.fields_in(Slot::WorkingFolder).filter_map(|field| field.value.scalar()) {
            self.finder.find(&Use { kind: UseKind::Folder, name: folder.text, span: folder.span }, &mut start)?;
        }
        let preloads =
            item.facts.environment.iter().flat_map(|(name, value)| Use::of_variable(name, &value.text, value.span));
        self.follow(&Vec::from_iter(preloads), start.clone(), None, &mut search)?;
        for launch in item.facts.commands() {
            self.follow(&launch.reading.uses, start.clone(), None, &mut search)?;
        }
        for root in &item.facts.code_roots {
            // A shell takes a file with no extension and no `#!` line for its own.
            let how = if path::extension(&root.text).is_empty() { Start::Program } else { Start::Unsure };
            for reached in self.finder.at(&root.text, how)? {
                search.add(reached, &start, None, root.span, true);
            }
        }
        let mut next = 0;
        while let Some(part) = search.code.parts.get(next) {
            let (unit, span) = (Arc::clone(&part.unit), part.name.span);
            if unit.reading.is_cut_short {
                search.code.limit.get_or_insert((CodeLimit::Work, span));
            }
            self.follow(&unit.reading.uses, search.places[next].0.clone(), Some(next), &mut search)?;
            next += 1;
        }
        Ok(search.code)
    }

    fn follow(
        &mut self,
        uses: &[Use],
        mut place: Place,
        starter: Option<usize>,
        search: &mut Search,
    ) -> Result<(), ReadError> {
        for each in uses {
            let span = starter.map_or(each.span, |starter| search.code.parts[starter].name.span);
            // A config's own commands are bounded by its size.
            self.uses_followed += usize::from(starter.is_some());
            if starter.is_some() && (self.uses_followed > MOST_USES || self.finder.excerpted > MOST_EXCERPTED) {
                search.code.limit.get_or_insert((CodeLimit::Work, span));
                break;
            }
            let is_started = !matches!(each.kind, UseKind::Import(_) | UseKind::PythonImport | UseKind::PythonModule);
            for reached in self.finder.find(each, &mut place)? {
                search.add(reached, &place, starter, span, is_started);
            }
        }
        Ok(())
    }
}

impl Search {
    /// A file `is_started` if it runs as a program of its own, and is not loaded into one.
    fn add(&mut self, reached: Reached, from: &Place, started_by: Option<usize>, span: Span, is_started: bool) {
        let Reached { unit, size, language, folder } = reached;
        let depends_on_folder = is_started && !unit.reading.uses.is_empty();
        let working_folder = folder.as_ref().or(from.folders.first()).filter(|_| depends_on_folder).cloned();
        if !self.seen.insert((Arc::clone(&unit.name), language, working_folder)) {
            return;
        }
        let depth = started_by.map_or(0, |starter| self.places[starter].1) + 1;
        self.bytes = self.bytes.saturating_add(size);
        let limits = [
            (depth > CodeLimit::DEEPEST, CodeLimit::Depth),
            (self.code.parts.len() == CodeLimit::MOST_FILES, CodeLimit::Files),
            (self.bytes > CodeLimit::MOST_BYTES, CodeLimit::Bytes),
        ];
        if let Some((_, limit)) = limits.into_iter().find(|(is_reached, _)| *is_reached) {
            self.code.limit.get_or_insert((limit, span));
            return;
        }
        let mut place = from.clone();
        place.script = Some(unit.path.as_str().into());
        place.is_package_script |= unit.kind == UnitKind::Entry && language.is_some();
        if is_started && language == Some(Language::Python) {
            place.modules = Some(path::parent(&unit.path).into());
        }
        if let Some(folder) = folder {
            place.folders = vec![folder];
        }
        self.places.push((place, depth));
        self.code.parts.push(CodePart { name: Spanned::new(Arc::clone(&unit.name), span), unit, started_by });
    }
}
