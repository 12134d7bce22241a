//! The `audit` command.

use lamplighter::Settings;
use lamplighter::scene::audit::{self, Finding};
use serde::Serialize;

use crate::arguments::AuditArguments;
use crate::failure::Result;
use crate::table::{self, Table};
use crate::terminal;

/// How many subjects of each finding the text names.
const NAMED: usize = 5;

#[derive(Serialize)]
struct Report {
    findings: Vec<Finding>,
}

pub fn run(arguments: &AuditArguments) -> Result<()> {
    let options = options(&arguments.settings.resolve()?);
    let findings = audit::audit(&arguments.source.load_in_terminal(&arguments.scene)?.scene, &options);
    if arguments.json {
        return terminal::print_json(&Report { findings });
    }
    if findings.is_empty() {
        return terminal::print("No findings.");
    }
    let parts: Vec<String> = [overview(&findings)].into_iter().chain(findings.iter().map(details)).collect();
    terminal::print(&parts.join("\n"))
}

/// The audit judges the reach of lights as a renderer with `settings` does.
pub fn options(settings: &Settings) -> audit::Options {
    audit::Options { cutoff_lux: settings.lights.cutoff, light_scale: settings.lights.scale, ..Default::default() }
}

pub fn cost(finding: &Finding) -> String {
    format!("{} {}", table::count(finding.cost.amount as f64), finding.cost.unit)
}

fn overview(findings: &[Finding]) -> String {
    let mut table = Table::new(4);
    table.section(&["severity", "finding", "count", "cost"]);
    for finding in findings {
        let count = table::count(finding.subjects.len() as f64);
        table.row([finding.severity.to_string(), finding.kind.name().to_owned(), count, cost(finding)]);
    }
    table.to_string()
}

fn details(finding: &Finding) -> String {
    let mut table = Table::new(3);
    for subject in finding.subjects.iter().take(NAMED) {
        let [x, y, z] = subject.position;
        table.row([format!("  {:?}", subject.name), format!("at ({x:.1}, {y:.1}, {z:.1})"), subject.detail.clone()]);
    }
    let unnamed = finding.subjects.len().saturating_sub(NAMED);
    let rest = if unnamed > 0 { format!("  and {} more\n", table::count(unnamed as f64)) } else { String::new() };
    format!("{}: {}\n{table}{rest}  Remedy: {}\n", finding.kind.name(), finding.summary, finding.remedy)
}
