//! Tells the scripts that a change brings from those that the repository already had.

use crate::model::code::UnitKind;
use crate::model::{Inventory, ItemKind};
use crate::source::snapshot::{Resolved, Snapshot, resolve};

/// The base's own items do not tell, since a script may have been there all along with nothing to start it.
/// Only hooks are asked about, as each path may cost a request to a forge. An empty base has no snapshot.
pub(crate) fn note_new_scripts(head: &mut Inventory, base: Option<&dyn Snapshot>) {
    let mut answers = std::collections::HashMap::new();
    let items = head.configs.iter_mut().flat_map(|config| &mut config.items);
    for code in items.filter(|item| matches!(item.kind, ItemKind::Hook(_))).map(|hook| &mut hook.facts.code) {
        code.has_new_script = code.parts.iter().filter(|part| part.unit.kind == UnitKind::File).any(|part| {
            let is_new = || !base.is_some_and(|base| matches!(resolve(base, &part.unit.path), Ok(Resolved::Found(..))));
            *answers.entry(part.unit.path.clone()).or_insert_with(is_new)
        });
    }
}
