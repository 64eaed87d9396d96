//! The report as text.

use std::io::{self, Write};

use observe::energy::{Method, Note};

use super::report::{Entry, Report, Run};

pub fn report(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    if let Some(run) = &report.run {
        writeln!(out, "{} ran for {:.3} s{}", run.command[0], run.seconds, ending(run))?;
    }
    let label = |gpu: &Entry| format!("{} ({} {})", gpu.name, gpu.interface, gpu.index);
    let width = report.gpus.iter().map(|gpu| label(gpu).chars().count()).max().unwrap_or(0);
    for gpu in &report.gpus {
        writeln!(out, "{:width$}  {}", label(gpu), figures(gpu))?;
        for &note in &gpu.notes {
            writeln!(out, "  note: {}", explanation(note))?;
        }
    }
    writeln!(out, "The figures are for the whole board, with its idle draw and all its programs.")
}

fn ending(run: &Run) -> String {
    match (run.exit_code, run.signal) {
        (_, Some(signal)) => format!(" and was ended by signal {signal}"),
        (Some(0) | None, None) => String::new(),
        (Some(code), None) => format!(" and exited with {code}"),
    }
}

fn figures(gpu: &Entry) -> String {
    if let (Some(joules), Some(mean), Some(peak)) = (gpu.joules, gpu.mean_watts, gpu.peak_watts) {
        let source = if gpu.method == Some(Method::Samples) { "  from power samples" } else { "" };
        return format!("{joules:9.1} J  mean {mean:5.1} W  peak {peak:5.1} W{source}");
    }
    match gpu.watts {
        Some(watts) => format!("{watts:5.1} W"),
        None => format!("no reading: {}", gpu.error.as_deref().unwrap_or_default()),
    }
}

fn explanation(note: Note) -> &'static str {
    match note {
        Note::NoCounter => "this GPU has no energy counter",
        Note::CounterStill => "the energy counter did not advance",
        Note::CounterReset => "the energy counter was reset, so part of the run is estimated",
        Note::ReadingsMissed => "some readings failed, so part of the run is estimated",
        Note::ShortRun => "the sensors are too slow for a run under a second; take this as rough",
    }
}
