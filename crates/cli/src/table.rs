//! Text in aligned columns.

use std::fmt;

/// Rows of cells. The first `text_columns` are aligned left and the rest, which hold numbers, right.
pub struct Table {
    text_columns: usize,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(text_columns: usize) -> Self {
        Self { text_columns, rows: Vec::new() }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        self.rows.push(cells.into_iter().map(|cell| cell.to_string()).collect());
    }

    /// Starts a part of the table, with a heading for each column.
    pub fn section(&mut self, headings: &[&str]) {
        if !self.rows.is_empty() {
            self.rows.push(Vec::new());
        }
        self.row(headings);
    }

    fn width(&self, column: usize) -> usize {
        self.rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = self.rows.iter().map(Vec::len).max().unwrap_or(0);
        let widths: Vec<usize> = (0..columns).map(|column| self.width(column)).collect();
        for row in &self.rows {
            let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
                if column < self.text_columns { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
            });
            writeln!(formatter, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}

/// A count or a mean of counts: `1,234,567`, or `2.5` where the fraction matters.
pub fn count(value: f64) -> String {
    if value < 100.0 && value.fract() != 0.0 {
        return format!("{value:.1}");
    }
    let mut digits = format!("{value:.0}");
    for index in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(index, ',');
    }
    digits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_aligned_left_and_numbers_right() {
        let mut table = Table::new(1);
        table.section(&["pass", "ms"]);
        table.row(["shadows", "12.5"]);
        assert_eq!(table.to_string(), "pass       ms\nshadows  12.5\n");
    }

    #[test]
    fn counts_are_grouped_in_thousands() {
        assert_eq!([0.0, 2.54, 999.0, 1000.4, 1_234_567.0].map(count), ["0", "2.5", "999", "1,000", "1,234,567"]);
    }
}
