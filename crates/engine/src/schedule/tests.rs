use super::*;
use crate::Seed;

/// A ring of pairs: short links inside each pair, long ones between them.
fn pairs(count: u32) -> Vec<Link> {
    let lookahead = |site| Ticks(if site % 2 == 0 { 4 } else { 50 });
    let link = |site| Link { ends: [site, (site + 1) % (2 * count)], lookahead: lookahead(site) };
    (0..2 * count).map(link).collect()
}

#[test]
fn cuts_the_longest_links() {
    let schedule = Schedule::new(8, &pairs(4), 2, Ticks::NEVER);
    assert_eq!((schedule.outer_window, schedule.inner_window), (Ticks(50), Ticks(4)));
    assert_eq!(schedule.shares[1].sites, [4, 5, 6, 7]);
    assert_eq!(schedule.shares[1].clusters, [0..2, 2..4]);
}

#[test]
fn cuts_short_links_when_threads_outnumber_clusters() {
    let schedule = Schedule::new(4, &pairs(2), 9, Ticks::NEVER);
    assert_eq!((schedule.threads(), schedule.window()), (4, Ticks(4)));
}

#[test]
fn runs_end_at_long_links_unless_they_would_be_too_large_or_too_few() {
    assert_eq!(runs(6, &pairs(3), 1, [1, 2]), [0..2, 2..4, 4..6]);
    assert_eq!(runs(8, &pairs(4), 2, [100, 100]), [0..4, 4..8]);
    assert_eq!(runs(2, &pairs(1), 1, [1, 1]), [0..1, 1..2]);
    assert_eq!(runs(4, &pairs(2), 9, [4, 4]).len(), 4);
}

#[test]
fn signals_bound_the_window() {
    assert_eq!(Schedule::new(8, &pairs(4), 2, Ticks(20)).window(), Ticks(20));
    assert_eq!(Schedule::new(8, &pairs(4), 2, Ticks(3)).window(), Ticks(3));
}

/// Mostly between neighbours in number, as in a topology.
fn random_links(seed: Seed, sites: u32) -> Vec<Link> {
    let link = |site: u32| {
        let draw = |what, bound| seed.child(site.into()).child(what).below(bound);
        let far = if draw(0, 8) == 0 { draw(1, sites) } else { (site + 1) % sites };
        Link { ends: [site, far], lookahead: Ticks([2, 2, 5, 40][draw(2, 4) as usize]) }
    };
    (0..sites).map(link).collect()
}

#[test]
fn every_schedule_is_whole_fair_and_safe() {
    for case in 0..300 {
        let draw = |what, bound| 1 + Seed(case).child(what).below(bound) as usize;
        let (sites, threads, longest) = (draw(0, 24), draw(1, 6), Ticks(draw(2, 60) as u64));
        let links = random_links(Seed(case).child(3), sites as u32);
        let Schedule { shares, places, outer_window, inner_window } =
            Schedule::new(sites, &links, threads, longest);

        let sizes = || shares.iter().map(|share| share.sites.len());
        assert!(shares.len() <= threads && sizes().sum::<usize>() == sites, "case {case}");
        let most = if outer_window == inner_window { 1.0 } else { 1.5 };
        let most = (most * sites.div_ceil(threads) as f64) as usize;
        assert!(sizes().all(|size| (1..=most).contains(&size)), "case {case}");
        for share in &shares {
            assert!(share.clusters.iter().cloned().flatten().eq(0..share.sites.len()));
        }
        let cluster_of = |site: u32| {
            let Place { partition, index } = places[site as usize];
            let (share, index) = (&shares[partition as usize], index as usize);
            assert_eq!(share.sites[index], site, "case {case}");
            (partition, share.clusters.iter().position(|cluster| cluster.contains(&index)))
        };
        assert!(inner_window <= outer_window && outer_window <= longest, "case {case}");
        for Link { ends: [near, far], lookahead } in links {
            let is_cut = cluster_of(near) != cluster_of(far);
            assert!(lookahead >= if is_cut { outer_window } else { inner_window }, "case {case}");
        }
    }
}

#[test]
fn runs_cover_all_parts_in_order_and_none_is_too_large() {
    for case in 0..300 {
        let draw = |what, bound| 1 + Seed(case).child(what).below(bound) as usize;
        let (parts, threads, [usual, most]) =
            (draw(0, 24), draw(1, 4), [2, 3].map(|it| draw(it, 12)));
        let runs =
            runs(parts, &random_links(Seed(case).child(4), parts as u32), threads, [usual, most]);
        assert!(runs.iter().cloned().flatten().eq(0..parts as u32), "case {case}");
        let most = most.min(parts.div_ceil(threads) * 3 / 2);
        assert!(runs.iter().all(|run| (1..=most).contains(&run.len())), "case {case}");
    }
}

#[test]
fn a_longer_window_is_worth_up_to_half_as_much_work_again() {
    let window = |joined: u32| {
        let lookahead = |site| Ticks(if site + 1 < joined { 4 } else { 50 });
        let link = |site| Link { ends: [site, site + 1], lookahead: lookahead(site) };
        Schedule::new(20, &Vec::from_iter((0..19).map(link)), 2, Ticks::NEVER).window().0
    };
    assert_eq!([15, 16].map(window), [50, 4]);
}

#[test]
fn a_cluster_goes_to_the_thread_in_whose_part_its_middle_lies() {
    let sizes = |clusters: [u32; 3]| {
        let shares = deal(clusters.map(|size| (0..size).collect()).into(), 12, 2);
        Vec::from_iter(shares.iter().map(|share| share.sites.len()))
    };
    assert_eq!(sizes([4, 3, 5]), [7, 5]);
    assert_eq!(sizes([4, 5, 3]), [4, 8]);
}

#[test]
#[should_panic(expected = "positive lookahead")]
fn a_link_without_lookahead_is_refused() {
    Schedule::new(2, &[Link { ends: [0, 1], lookahead: Ticks::ZERO }], 1, Ticks::NEVER);
}
