use std::sync::mpsc::{Sender, channel};

use Outlook::{AfterNext, Next, Settling};
use Step::{Fetched, Ran};

use super::*;
use crate::schedule::Place;

#[derive(Debug, PartialEq)]
enum Step {
    Ran(usize, Range<u64>),
    Fetched(usize, Outlook),
}

/// A site that always has something to do, and tells what is done to it.
struct Busy(usize, Sender<Step>);

impl Messages for Busy {
    type Forward = ();
    type Cargo = ();
    type Backward = ();
    type Signal = ();
}

impl Site for Busy {
    type Messages = Self;
    type Local = ();

    fn advance(&mut self, window: Range<Ticks>, _: &mut Post<Self>, (): &mut ()) -> Ticks {
        self.1.send(Ran(self.0, window.start.0..window.end.0)).unwrap();
        window.end
    }

    fn prefetch(&self, outlook: Outlook) {
        self.1.send(Fetched(self.0, outlook)).unwrap();
    }
}

/// What happens in a window, in turns of 10, to clusters of these sizes. Only some sites are `due`.
fn steps(sizes: &[usize], due: &[(usize, u64)], window: Range<u64>) -> Vec<Step> {
    let (count, (sender, steps)) = (sizes.iter().sum(), channel());
    let start = |cluster: usize| sizes[..cluster].iter().sum();
    let mut partition = Partition {
        sites: (0..count).map(|index| Busy(index, sender.clone())).collect(),
        clusters: (0..sizes.len()).map(|cluster| start(cluster)..start(cluster + 1)).collect(),
        post: Post::new(0, 1, count, vec![Place::default(); count].into()),
        local: (),
        reached: vec![Ticks::ZERO; sizes.len()],
        backwards: true,
    };
    partition.post.due.fill(Ticks::NEVER);
    due.iter().for_each(|&(site, time)| partition.post.due[site] = Ticks(time));
    let window = Ticks(window.start)..Ticks(window.end);
    let standing = partition.run_window(window.clone(), Ticks(10), &AtomicBool::new(false));
    assert_eq!(standing.unwrap().map(|it| (it.next_event, it.work)), Some((window.end, 0)));
    steps.try_iter().collect()
}

#[test]
fn each_cluster_runs_its_due_sites_to_and_fro_through_the_window() {
    let due = [(0, 100), (2, 110), (3, 112), (4, 113)];
    let first =
        [Ran(0, 100..110), Ran(2, 110..120), Ran(0, 110..120), Ran(0, 120..125), Ran(2, 120..125)];
    let second = [Ran(4, 112..122), Ran(3, 112..122), Ran(3, 122..125), Ran(4, 122..125)];
    assert_eq!(steps(&[3, 2], &due, 100..125), Vec::from_iter(first.into_iter().chain(second)));
}

#[test]
fn a_site_settles_once_if_it_has_four_turns_and_another_cluster_to_displace_it() {
    let fetches = |sizes: &[usize], end| {
        let steps = steps(sizes, &[(1, 100)], 100..end);
        Vec::from_iter(
            steps.into_iter().enumerate().filter(|(_, step)| matches!(step, Fetched(..))),
        )
    };
    assert_eq!(fetches(&[1, 1], 140), [(0, Fetched(1, Settling))]);
    assert_eq!((fetches(&[1, 1], 139), fetches(&[2], 140)), (vec![], vec![]));
}

#[test]
fn only_a_large_cluster_fetches_the_sites_that_are_about_to_run() {
    let due = [(0, 0), (1, 0), (2, 10)];
    let there = [Fetched(1, Next), Ran(0, 0..10), Ran(1, 0..10)];
    let back = [
        Fetched(0, AfterNext),
        Fetched(1, Next),
        Ran(2, 10..20),
        Fetched(0, Next),
        Ran(1, 10..20),
        Ran(0, 10..20),
    ];
    let mut expected = Vec::from_iter(there.into_iter().chain(back));
    assert_eq!(steps(&[SITES_IN_CACHE + 1], &due, 0..20), expected);
    expected.retain(|step| matches!(step, Ran(..)));
    assert_eq!(steps(&[SITES_IN_CACHE], &due, 0..20), expected);
}
