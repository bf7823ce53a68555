//! Rebuilding communicators. Their handles are each rank's own, and a split depends on what all
//! ranks said, so the calls that make them are played through beforehand.

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;

use flitwise::ConfigError;
use flitwise::program::Group;
use rustc_hash::{FxHashMap, FxHashSet};

use super::records::Record;

const NULL: i32 = 1;
pub const WORLD: i32 = 2;
const SELF: i32 = 3;
const EMPTY_GROUP: i32 = 2;

#[derive(Clone)]
pub struct Communicator {
    /// The same on all its ranks.
    pub context: u32,
    pub group: Group,
    /// Of a Cartesian one.
    sides: Vec<i32>,
}

/// A rank's communicators, by handle.
pub type Handles = FxHashMap<i32, Communicator>;

pub fn predefined(rank: u32, ranks: u32) -> Handles {
    let of = |context, group| Communicator { context, group, sides: Vec::new() };
    [(WORLD, of(0, Group::all(ranks))), (SELF, of(1, Group::strided(rank, 1, 1)))]
        .into_iter()
        .collect()
}

/// The handles of the old and the new communicator, if a call makes one.
pub fn creation(record: &Record) -> Option<(i32, i32)> {
    match (record.name, &record.numbers[..]) {
        ("Comm_dup" | "Comm_create" | "Comm_split" | "Cart_create", &[old, .., new])
        | ("Cart_sub" | "Graph_create", &[_, old, .., new]) => Some((old, new)),
        _ => None,
    }
}

/// Whether a call bears on the members of a communicator.
pub fn is_relevant(record: &Record) -> bool {
    let makes_group = ["union", "intersection", "difference", "incl", "excl"];
    creation(record).is_some()
        || record.name == "Comm_group"
        || record.name.starts_with("Group_")
            && makes_group.iter().any(|it| record.name.ends_with(it))
}

/// One rank's way through those calls.
pub struct Caller<'a> {
    file: &'a Path,
    calls: VecDeque<Record>,
    communicators: Handles,
    groups: FxHashMap<i32, Option<Group>>,
    /// What each creation gave it.
    made: Vec<Option<Communicator>>,
}

/// What a rank says in a creation. Those of one colour form a communicator, in the order of their keys.
struct Wish {
    colour: Option<i64>,
    key: i64,
    sides: Vec<i32>,
}

impl<'a> Caller<'a> {
    pub fn new(file: &'a Path, calls: VecDeque<Record>, rank: u32, ranks: u32) -> Self {
        let groups = [(EMPTY_GROUP, None)].into_iter().collect();
        Self { file, calls, communicators: predefined(rank, ranks), groups, made: Vec::new() }
    }

    fn communicator(&self, handle: i32) -> Result<&Communicator, String> {
        self.communicators
            .get(&handle)
            .ok_or_else(|| format!("no call has made the communicator {handle}"))
    }

    fn group(&self, handle: i32) -> Result<Option<&Group>, String> {
        let group = self.groups.get(&handle).map(Option::as_ref);
        group.ok_or_else(|| format!("no call has made the group {handle}"))
    }

    fn members(&self, handle: i32) -> Result<Vec<u32>, String> {
        Ok(self.group(handle)?.into_iter().flat_map(Group::ranks).collect())
    }

    /// The group that a call makes.
    fn new_group(&self, call: &Record) -> Result<Option<Group>, String> {
        let (first, second) = (call.numbers[0], call.numbers[1]);
        if call.name == "Comm_group" {
            return Ok(Some(self.communicator(first)?.group.clone()));
        }
        let mut ranks = self.members(first)?;
        let others = match call.name.ends_with("cl") {
            true => picked(call, &ranks)?,
            false => self.members(second)?,
        };
        let among = |ranks: &[u32]| ranks.iter().copied().collect::<FxHashSet<_>>();
        let (own, theirs) = (among(&ranks), among(&others));
        match call.name {
            "Group_union" => ranks.extend(others.into_iter().filter(|it| !own.contains(it))),
            "Group_incl" | "Group_range_incl" => ranks = others,
            name => ranks.retain(|it| theirs.contains(it) == (name == "Group_intersection")),
        }
        Ok(Group::listed(ranks))
    }

    fn wish(&self, call: &Record, rank: u32, parent: &Communicator) -> Result<Wish, String> {
        let position = parent.group.position(rank).unwrap_or_default();
        let mut wish = Wish { colour: Some(0), key: position.into(), sides: Vec::new() };
        match (call.name, &call.numbers[..]) {
            (_, &[.., NULL]) => wish.colour = None,
            ("Comm_dup", _) => wish.sides.clone_from(&parent.sides),
            ("Cart_create", _) => wish.sides = call.list(0).into(),
            ("Comm_split", &[_, colour, key, _]) => {
                (wish.colour, wish.key) = (Some(colour.into()), key.into())
            }
            ("Comm_create", &[_, group, _]) => {
                let seat = self.group(group)?.and_then(|it| Some((it.rank(0), it.position(rank)?)));
                (wish.colour, wish.key) =
                    (seat.map(|it| it.0.into()), seat.map_or(0, |it| it.1.into()));
            }
            ("Cart_sub", _) => {
                // The last axis runs fastest. Ranks stay together if they differ only along kept ones.
                let (mut stride, mut colour) = (1i64, 0);
                for (&side, &is_kept) in parent.sides.iter().zip(call.list(0)).rev() {
                    let along = i64::from(position) / stride % i64::from(side.max(1));
                    if is_kept == 0 {
                        colour += along * stride
                    } else {
                        wish.sides.insert(0, side)
                    }
                    stride = stride.saturating_mul(side.max(1).into());
                }
                wish.colour = Some(colour);
            }
            _ => {}
        }
        Ok(wish)
    }

    /// Goes on to its next creation, and returns the communicator in which that is and its wish.
    fn run(&mut self, rank: u32) -> Result<Option<(Communicator, Wish)>, ConfigError> {
        while let Some(call) = self.calls.front() {
            let refuse = |problem| call.refuse(self.file, problem);
            if let Some((old, _)) = creation(call) {
                let parent = self.communicator(old).map_err(refuse)?;
                return Ok(Some((parent.clone(), self.wish(call, rank, parent).map_err(refuse)?)));
            }
            let group = self.new_group(call).map_err(refuse)?;
            self.groups.insert(call.numbers[call.numbers.len() - 1], group);
            self.calls.pop_front();
        }
        Ok(None)
    }

    fn receive(&mut self, made: Option<Communicator>) {
        let handle = self.calls.pop_front().as_ref().and_then(creation).map(|(_, new)| new);
        self.communicators.extend(handle.zip(made.clone()));
        self.made.push(made);
    }
}

/// The ranks that a call names by their positions, one by one or in ranges.
fn picked(call: &Record, ranks: &[u32]) -> Result<Vec<u32>, String> {
    let range = |range: &[i32]| {
        let [first, last, stride] = [range[0], range[1], range[2]].map(i64::from);
        (0..=(last - first).checked_div(stride).unwrap_or(0)).map(move |nth| first + nth * stride)
    };
    let positions: Vec<i64> = match call.name.contains("range") {
        true => call.list(0).chunks_exact(3).flat_map(range).take(ranks.len() + 1).collect(),
        false => call.list(0).iter().map(|&it| it.into()).collect(),
    };
    let rank = |position: i64| {
        let found = usize::try_from(position).ok().and_then(|it| ranks.get(it));
        found.copied().ok_or_else(|| format!("a group of {} has no rank {position}", ranks.len()))
    };
    positions.into_iter().map(rank).collect()
}

/// By rank, what each of its creations gives it.
pub fn resolve(mut callers: Vec<Caller>) -> Result<Vec<Vec<Option<Communicator>>>, ConfigError> {
    let mut runnable: VecDeque<u32> = (0..callers.len() as u32).collect();
    let (mut meetings, mut contexts) = (FxHashMap::<_, Vec<(u32, Wish)>>::default(), 2..);
    while let Some(rank) = runnable.pop_front() {
        let Some((parent, wish)) = callers[rank as usize].run(rank)? else { continue };
        let meeting = meetings.entry((parent.context, parent.group.rank(0))).or_default();
        meeting.push((rank, wish));
        if meeting.len() < parent.group.size() as usize {
            continue;
        }
        let mut wishes = std::mem::take(meeting);
        wishes.sort_by_key(|(rank, wish)| (wish.key, parent.group.position(*rank)));
        let mut by_colour = BTreeMap::<_, Vec<_>>::new();
        wishes.into_iter().for_each(|it| by_colour.entry(it.1.colour).or_default().push(it));
        for ((colour, members), context) in by_colour.into_iter().zip(&mut contexts) {
            let group = colour.and_then(|_| Group::listed(members.iter().map(|it| it.0).collect()));
            for (rank, Wish { sides, .. }) in members {
                let made = group.clone().map(|it| Communicator {
                    context,
                    group: it.distinct(context),
                    sides,
                });
                callers[rank as usize].receive(made);
                runnable.push_back(rank);
            }
        }
    }
    match callers.iter().find_map(|it| Some((it.file, it.calls.front()?))) {
        Some((file, call)) => {
            Err(call.refuse(file, "not every rank of its communicator makes this call"))
        }
        None => Ok(callers.into_iter().map(|caller| caller.made).collect()),
    }
}
