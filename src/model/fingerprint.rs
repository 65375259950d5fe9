//! The hashes by which the lock knows a launch. Users have stored them, so what goes into them must not change.

use super::{Field, Item, Slot};
use crate::base::secret;
use crate::base::text::{Digest, Hasher};
use crate::command::Launch;

impl Item {
    /// A hash of all that decides what runs and what it can reach. A literal secret enters as a
    /// marker, so the hash gives none away and outlives a rotation.
    pub(crate) fn fingerprint(&self) -> Digest {
        if let Some(filled) = &self.facts.filled {
            return filled.written_fingerprints[0];
        }
        let mut hasher = self.hash_launch(|launch| launch.digest(secret::marker));
        for (_, content) in &self.facts.scripts {
            hasher.add("script").add(content);
        }
        hasher.finish()
    }

    /// The same, without what an update bot changes: versions, and the content of scripts.
    pub(crate) fn unversioned_fingerprint(&self) -> Digest {
        let own = || self.hash_launch(Launch::unversioned_digest).finish();
        self.facts.filled.as_ref().map_or_else(own, |filled| filled.written_fingerprints[1])
    }

    pub(crate) fn fingerprints(&self) -> [Digest; 2] {
        [self.fingerprint(), self.unversioned_fingerprint()]
    }

    fn hash_launch(&self, digest: impl Fn(&Launch) -> Digest) -> Hasher {
        let mut hasher = Hasher::default();
        for (label, launches) in [("launch", &self.facts.launches), ("helper", &self.facts.helpers)] {
            for launch in launches {
                hasher.add(label).add(digest(launch));
            }
        }
        let mut settings: Vec<&Field> = self.fields.iter().filter(|field| field.slot.is_launch_setting()).collect();
        settings.sort_by(|a, b| (a.slot, &a.key.text).cmp(&(b.slot, &b.key.text)));
        for field in settings {
            let label = match field.slot {
                Slot::Env => "env",
                Slot::Header => "header",
                _ => "setting",
            };
            for (name, value) in field.named_scalars() {
                hasher.add(label).add(name).add(&*secret::redact(Some(name), &value.text, secret::marker));
            }
        }
        hasher
    }
}
