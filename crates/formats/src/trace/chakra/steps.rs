//! From a node to a step.

use flitwise::ConfigError;
use flitwise::program::{Mode, Step, Transfer};

use super::collectives::Collectives;
use super::schema::{Node, malformed};
use crate::trace::refusal;

const INVALID_NODE: i32 = 0;
const METADATA_NODE: i32 = 1;
const LOAD_NODE: i32 = 2;
const STORE_NODE: i32 = 3;
const COMPUTE_NODE: i32 = 4;
const SEND_NODE: i32 = 5;
const RECEIVE_NODE: i32 = 6;
const COLLECTIVE_NODE: i32 = 7;
/// A rank's CPU and its accelerator each do one computation at a time. Communication waits for neither.
const HOST: u16 = 0;
const ACCELERATOR: u16 = 1;
const COMMUNICATION: u16 = 2;

/// It ends at once, as these programs have no puts or gets.
const NOTHING: Step = Step::Flush;

/// What the nodes of all ranks so far have shown.
#[derive(Default)]
pub struct Steps {
    ranks: u32,
    pub collectives: Collectives,
    /// Whether a send or a receive names a peer.
    pub has_peers: bool,
    /// The nodes that get a note.
    sizeless: u64,
    untimed: u64,
    confined: u64,
}

impl Steps {
    pub fn new(ranks: u32) -> Self {
        Self { ranks, ..Self::default() }
    }

    /// The step with a `number` among a rank's. That of a collective only stands in for it.
    pub fn of(&mut self, node: &Node, rank: u32, number: u32) -> Result<Step, ConfigError> {
        let is_on_host = node.optional::<i128>("is_cpu_op")?.is_some_and(|it| it != 0);
        let cpu = if is_on_host { HOST } else { ACCELERATOR };
        let computation = Step::Compute { ns: node.duration_micros as f64 * 1e3, cpu };
        // The call on the host that launches a communication, which has a node of its own.
        let is_launch = match node.kind {
            SEND_NODE => !node.has("comm_dst"),
            RECEIVE_NODE => !node.has("comm_src"),
            COLLECTIVE_NODE => is_on_host || !node.has("comm_type"),
            _ => false,
        };
        if is_launch && !node.has("comm_size") {
            self.sizeless += 1;
            return Ok(computation);
        }
        match node.kind {
            INVALID_NODE | METADATA_NODE => Ok(NOTHING),
            LOAD_NODE | STORE_NODE | COMPUTE_NODE => {
                let work = if node.kind == COMPUTE_NODE { "num_ops" } else { "tensor_size" };
                self.untimed += u64::from(node.duration_micros == 0 && node.has(work));
                Ok(computation)
            }
            SEND_NODE => {
                let transfer = self.transfer(node, rank, ["comm_src", "comm_dst"])?;
                let bytes = node.required("comm_size")?;
                Ok(Step::Send(Transfer { bytes, ..transfer }, Mode::Standard))
            }
            RECEIVE_NODE => self.transfer(node, rank, ["comm_dst", "comm_src"]).map(Step::Receive),
            COLLECTIVE_NODE => {
                self.confined += u64::from(node.flags("involved_dim").contains(&false));
                self.collectives.add(node, rank, number).map(|()| NOTHING)
            }
            kind => Err(malformed(format!("there is no type of node {kind}"))),
        }
    }

    /// Given the attributes that name the node's own rank and the other.
    fn transfer(
        &mut self,
        node: &Node,
        rank: u32,
        [own, other]: [&str; 2],
    ) -> Result<Transfer, ConfigError> {
        let Some(peer) = node.optional::<u32>(other)? else {
            let fix = "add the peer to each send and receive: Chakra's converter from PyTorch leaves it out";
            return Err(refusal(format!("it has no `{other}`"), fix));
        };
        if peer >= self.ranks {
            let problem =
                format!("it names rank {peer}, and there are files of {} ranks", self.ranks);
            return Err(refusal(problem, "put the file of each rank beside this one"));
        }
        if let Some(named) = node.optional::<u32>(own)?.filter(|&it| it != rank) {
            let problem = format!("its `{own}` is {named}, in the file of rank {rank}");
            return Err(refusal(problem, "give each rank its own file"));
        }
        self.has_peers = true;
        // Without its top bit, no tag is the wildcard.
        let tag = node.optional::<i64>("comm_tag")?.unwrap_or(0).cast_unsigned() & u64::MAX >> 1;
        Ok(Transfer { cpu: COMMUNICATION, ..Transfer::new(peer, 0, tag) })
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        let notes = [
            (self.sizeless, "collectives, sends or receives without a size count as computations"),
            (
                self.untimed,
                "nodes have a `num_ops` or `tensor_size` but no duration, and take no time",
            ),
            (
                self.confined,
                "collectives leave out an `involved_dim`, and here span their whole group",
            ),
        ];
        notes.into_iter().filter(|it| it.0 > 0).map(|(count, what)| format!("{count} {what}"))
    }
}
