//! A process's use of memory, descriptors and threads, and whether that grows.

use std::fs;

/// How much more memory the last third of a run may have than the middle one.
const MAX_MEMORY_GROWTH: f64 = 1.03;

#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// Heap and stacks. The executable's pages are left out, as the kernel evicts them at will.
    private_kb: usize,
    descriptors: usize,
    threads: usize,
}

impl Usage {
    pub fn of(pid: u32) -> Self {
        let count = |what| fs::read_dir(format!("/proc/{pid}/{what}")).unwrap().count();
        let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
        let mut words = status.split_whitespace().skip_while(|&word| word != "RssAnon:");
        let private_kb = words.nth(1).unwrap().parse().unwrap();
        Self { private_kb, descriptors: count("fd"), threads: count("task") }
    }
}

/// Prints the median of each third of the run, and returns whether usage stayed flat from the second
/// to the last. The first third is not judged, as caches and tables are still filling.
pub fn report_growth<const N: usize>(names: [&str; N], samples: &[[Usage; N]]) -> bool {
    assert!(samples.len() >= 3, "the run was too short to judge");
    println!("| | First third | Second | Last | Last against second |\n|---|--:|--:|--:|--:|");
    let mut flat = true;
    for (node, name) in names.into_iter().enumerate() {
        let mut row = |what: &str, max_growth: f64, read: fn(&Usage) -> usize| {
            let mut values: Vec<_> = samples.iter().map(|sample| read(&sample[node])).collect();
            let third = values.len() / 3;
            let [first, second, last] =
                [0, 1, 2].map(|part| median(&mut values[part * third..][..third]));
            let growth = last as f64 / second as f64;
            println!("| {name}: {what} | {first} | {second} | {last} | {growth:.3} |");
            flat &= growth <= max_growth;
        };
        row("private memory, kB", MAX_MEMORY_GROWTH, |it| it.private_kb);
        row("descriptors", 1.0, |it| it.descriptors);
        row("threads", 1.0, |it| it.threads);
    }
    flat
}

fn median(values: &mut [usize]) -> usize {
    values.sort_unstable();
    values[values.len() / 2]
}
