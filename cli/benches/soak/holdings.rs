//! What a process holds, and whether that grows.

use std::fs;

/// How much more memory the last third of a run may have than the middle one.
const MEMORY_SLACK: f64 = 1.03;

#[derive(Clone, Copy, Debug)]
pub struct Holdings {
    /// Heap and stacks. Pages of the executable come and go as the kernel likes.
    private_kb: usize,
    descriptors: usize,
    threads: usize,
}

impl Holdings {
    pub fn of(pid: u32) -> Self {
        let count = |what| fs::read_dir(format!("/proc/{pid}/{what}")).unwrap().count();
        let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
        let mut words = status.split_whitespace().skip_while(|&word| word != "RssAnon:");
        let private_kb = words.nth(1).unwrap().parse().unwrap();
        Self { private_kb, descriptors: count("fd"), threads: count("task") }
    }
}

/// Prints the median of each third of the run. The first is for caches and tables to fill.
pub fn judge<const N: usize>(names: [&str; N], samples: &[[Holdings; N]]) -> bool {
    assert!(samples.len() >= 3, "the run was too short to judge");
    println!("| | First third | Second | Last | Last against second |\n|---|--:|--:|--:|--:|");
    let mut flat = true;
    for (node, name) in names.into_iter().enumerate() {
        let mut row = |what: &str, slack: f64, read: fn(&Holdings) -> usize| {
            let mut values: Vec<_> = samples.iter().map(|sample| read(&sample[node])).collect();
            let third = values.len() / 3;
            let [first, second, last] = [0, 1, 2]
                .map(|part| *values[part * third..][..third].select_nth_unstable(third / 2).1);
            let growth = last as f64 / second as f64;
            println!("| {name}: {what} | {first} | {second} | {last} | {growth:.3} |");
            flat &= growth <= slack;
        };
        row("private memory, kB", MEMORY_SLACK, |it| it.private_kb);
        row("descriptors", 1.0, |it| it.descriptors);
        row("threads", 1.0, |it| it.threads);
    }
    flat
}
