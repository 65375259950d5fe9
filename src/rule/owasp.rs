/// The categories of the OWASP MCP Top 10 of 2025, in its order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owasp {
    Secrets,
    ScopeCreep,
    ToolPoisoning,
    SupplyChain,
    CommandExecution,
    IntentSubversion,
    Authentication,
    Audit,
    ShadowServers,
    OverSharing,
}

impl Owasp {
    /// With a short name for each.
    pub(crate) const ALL: [(Self, &str); 10] = [
        (Self::Secrets, "Secret exposure"),
        (Self::ScopeCreep, "Scope creep"),
        (Self::ToolPoisoning, "Tool poisoning"),
        (Self::SupplyChain, "Supply chain"),
        (Self::CommandExecution, "Command execution"),
        (Self::IntentSubversion, "Intent flow subversion"),
        (Self::Authentication, "Authentication and authorisation"),
        (Self::Audit, "Lack of audit"),
        (Self::ShadowServers, "Shadow servers"),
        (Self::OverSharing, "Over-sharing"),
    ];

    pub(crate) fn id(self) -> String {
        format!("MCP{:02}", self as u8 + 1)
    }
}
