//! What the reviews of a pull request have accepted.

use std::collections::HashMap;

use crate::base::text::{Message, Safe};

#[derive(Default)]
pub(crate) struct Reviews {
    /// By a finding's id: the login of the approver who accepted it.
    pub(crate) accepted: HashMap<String, Safe>,
    /// The login of whoever opened the request, if that was read.
    pub(crate) author: Option<String>,
    /// Why a review did not count, or could not be read.
    pub(crate) obstacles: Vec<Message>,
    /// What has to follow an approval for this job to see it, where that does not happen by itself.
    pub(crate) afterwards: Option<&'static str>,
}

impl Reviews {
    pub(crate) fn note(&mut self, obstacle: Message) {
        if !self.obstacles.contains(&obstacle) {
            self.obstacles.push(obstacle);
        }
    }
}
