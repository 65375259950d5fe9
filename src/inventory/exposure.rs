//! Which uses an advisory holds for. It needs only what an inventory stores, so a saved one can answer for today's advisory.

use super::census::{Advisory, Census, Component, Use};
use crate::analysis::advisory::{Advisories, Release};
use crate::base::Severity;
use crate::base::Sorting as _;
use crate::base::text::Safe;
use crate::scan::{Dump, Error};

fn release_of(component: (&str, &str), used: &Use) -> Option<Release> {
    let [version, range] = [&used.version, &used.range].map(|text| text.as_ref().map(Safe::as_str));
    Release::of_component(component.0, component.1, version, range)
}

/// An advisory that a use has already is brought up to date.
pub(super) fn assess(component: &mut Component, advisories: &Advisories) {
    let Some(name) = component.id.as_str().split_once(':') else { return };
    for used in &mut component.uses {
        let Some(release) = release_of(name, used) else { continue };
        for (record, status) in advisories.exposures(&release) {
            let severity = if record.is_malicious() { Severity::Critical } else { record.severity() };
            let id = Safe::name(&record.id).shortened(100);
            used.advisories.retain(|known| known.id != id);
            used.advisories.push(Advisory { id, severity, status });
        }
        used.advisories.order_by(Ord::cmp);
    }
}

impl Census {
    /// Holds a saved inventory to the advisories that are known now.
    pub(crate) fn reassess(&mut self, dump: &Dump) -> Result<(), Error> {
        let used = self.components.iter().filter_map(|each| release_of(each.source_and_name(), each.uses.first()?));
        let advisories = dump.advisories_of(used)?;
        self.components.iter_mut().for_each(|component| assess(component, &advisories));
        Ok(())
    }
}
