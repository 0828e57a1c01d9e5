//! The library's entry points. Each one sets up a plan or reads journals, has the work done, and
//! returns a result.

mod audit;
mod campaign;
mod compute;
mod count;
mod crosscheck;
mod drop;
mod estimate;
mod evidence;
mod gaps;
mod journals;
mod parts;
mod provenance;
mod read_options;
mod solve;
mod subtrees;
#[cfg(test)]
mod tests;
mod total;

pub use self::audit::{Audit, Selection, WrongChunk};
pub use self::campaign::{Campaign, HostStatus, RunState, RunStatus};
pub use self::compute::Part;
pub use self::count::count;
pub use self::crosscheck::{Crosscheck, crosscheck};
pub use self::drop::{Change, Suspect};
pub use self::estimate::{Estimate, Interval, estimate};
pub use self::evidence::{ClassTotal, Evidence, PastAudit, PastDispute, RunWork};
pub use self::gaps::Gap;
pub use self::journals::Journals;
pub use self::parts::{Partial, check_known_answers, chunks_of, count_part};
pub use self::provenance::{Common, Provenance, Source};
pub use self::read_options::ReadOptions;
pub use self::solve::solve;
pub use self::subtrees::{Subtree, count_by_prefix};
pub use self::total::{Check, Count};
