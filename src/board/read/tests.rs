use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

/// Each verdict or error, in words.
fn read(text: &str) -> Vec<String> {
    let words = |result: Result<Checked, ReadError>| match result {
        Ok(checked) => {
            checked.verdict.map_or_else(|flaw| flaw.to_string(), |board| board.to_string())
        }
        Err(error) => error.to_string(),
    };
    // A tiny buffer puts every word across a boundary.
    check(std::io::BufReader::with_capacity(3, text.as_bytes())).map(words).collect()
}

const FORMS: &[&str] = &[
    "2 4 1 3",
    "1 3 0 2",
    "2,4,1,3",
    "2; 4; 1; 3;",
    "2\t4\t1\t3",
    "2\u{a0}4\u{a0}1\u{a0}3",
    "\"2\",\"4\",\"1\",\"3\",,",
    "2.0,4.0,1.0,3.0",
    "2E+00,4E+00,1E+00,3E+00",
    "1.000000000000000000e+00\n3.000000000000000000e+00\n0.000000000000000000e+00\n2.000000000000000000e+00",
    "[1. 3. 0. 2.]",
    "| 2 | 4 | 1 | 3 |",
    "[2, 4, 1, 3]",
    "(1, 3, 0, 2)",
    "{2, 4, 1, 3}",
    "[\n  2,\n  4,\n  1,\n  3\n]",
    "[[2,4,1,3]]",
    "{\"n\": 4, \"columns\": [2, 4, 1, 3], \"valid\": true}",
    "board = [1, 3, 0, 2]",
    "Solution 1: 2 4 1 3",
    "Solution 1\n2 4 1 3",
    "2413",
    "1302",
    "2\n4\n1\n3",
    "4\n2 4 1 3",
    "4\n2413",
    ".Q..\n...Q\nQ...\n..Q.",
    ".q..\n...q\nq...\n..q.",
    ". Q . .\n. . . Q\nQ . . .\n. . Q .",
    "_ Q _ _\n_ _ _ Q\nQ _ _ _\n_ _ Q _",
    "· ♛ · ·\n· · · ♛\n♛ · · ·\n· · ♛ ·",
    "+---+---+---+---+\n| . | Q | . | . |\n| . | . | . | Q |\n| Q | . | . | . |\n| . | . | Q | . |\n+---+---+---+---+",
    "0 1 0 0\n0 0 0 1\n1 0 0 0\n0 0 1 0",
    ".#..\n...#\n#...\n..#.",
    "0100\n0001\n1000\n0010",
    "[[0,1,0,0],[0,0,0,1],[1,0,0,0],[0,0,1,0]]",
    "[\"0100\",\"0001\",\"1000\",\"0010\"]",
    "[[\".Q..\",\"...Q\",\"Q...\",\"..Q.\"]]",
    "['.Q..',\n '...Q',\n 'Q...',\n '..Q.']",
    ",Q,,\n,,,Q\nQ,,,\n,,Q,",
    ";1;;\n;;;1\n1;;;\n;;1;",
    "4,,,\n,1,,\n,,,1\n1,,,\n,,1,",
    "\tx\t\t\n\t\t\tx\nx\t\t\t\n\t\tx\t",
    "|   | Q |   |   |\n|   |   |   | Q |\n| Q |   |   |   |\n|   |   | Q |   |",
    r#"[[" ","Q"," "," "],[" "," "," ","Q"],["Q"," "," "," "],[" "," ","Q"," "]]"#,
    "x Q x x\nx x x Q\nQ x x x\nx x Q x\na b c d",
    "[[False, True, False, False], [False, False, False, True], [True, False, False, False], [False, False, True, False]]",
    "2,,,\n4,,,\n1,,,\n3,,,",
    "1,,\n3,,\n0,,\n2,,",
    "1. 2 4 1 3\nTotal: 1",
    "array([1, 3, 0, 2], dtype=int32)",
    "b4 d3 a2 c1",
    "A2, B4, C1, D3",
    "Qb4 Qd3 Qa2 Qc1",
    "1:2,2:4,3:1,4:3",
    "1Q2/3Q/Q3/2Q1",
    "1q2/3q/q3/2q1 w - - 0 1",
];

#[test]
fn every_form_reads_the_same_however_it_is_saved() {
    for form in FORMS {
        let saved = [
            form.to_string(),
            format!("{form}\n"),
            format!("\u{feff}{form}\r\n\u{1a}"),
            form.replace('\n', "\r\n"),
            form.replace('\n', "\r"),
            format!("\n  \n{form}  \n\n"),
            format!("Solutions for 4 queens (from my program)\n{form}"),
            format!("n=4\n\n{form}"),
            format!("#\n# note: 1 2 3\n{form}\n-----\n// another (with 3 brackets)\n"),
        ];
        for text in saved {
            assert_eq!(read(&text), ["2 4 1 3"], "{text:?}");
        }
        assert_eq!(read(&format!("{form}\n\n{form}\n")), ["2 4 1 3"; 2], "{form:?}");
    }
}

#[test]
fn small_and_odd_boards_are_read_as_meant() {
    for one in ["1", "0", "Q", "a1", "[1]", "[[\"Q\"]]"] {
        assert_eq!(read(one), ["1"], "{one}");
    }
    assert_eq!(read("1\n1\n2 4 1 3"), ["1", "1", "2 4 1 3"]);
    for title in ["q1,q2,q3,q4", "A,B,C,D", "4 x 4", "4×4"] {
        assert_eq!(read(&format!("{title}\n2,4,1,3")), ["2 4 1 3"], "{title}");
    }
    assert_eq!(read("Solution: 1"), ["1"]);
    assert_eq!(read("15863724\n04752613"), ["1 5 8 6 3 7 2 4"; 2]);
    assert_eq!(read(".Q..\n\n...Q\n\nQ...\n\n..Q."), ["2 4 1 3"]);
}

#[test]
fn an_invalid_board_names_its_flaw() {
    let attack =
        |a, b, line| vec![format!("the queens at {a} and {b} attack each other along a {line}")];
    assert_eq!(read("1 2 3 4"), attack("1:1", "2:2", "diagonal"));
    assert_eq!(read("2 4 1 2"), attack("1:2", "4:2", "column"));
    assert_eq!(read("1 1 1 1"), attack("1:1", "2:1", "column"));
    assert_eq!(read("0 0 0 0"), attack("1:1", "2:1", "column"));
    assert_eq!(read("0 1"), attack("1:1", "2:2", "diagonal"));
    assert_eq!(read(".Q.Q\n....\nQ...\n..Q."), attack("1:2", "1:4", "row"));
    assert_eq!(read(",Q,,\n,Q,,\nQ,,,\nQ,,,"), attack("1:2", "2:2", "column"));
    assert_eq!(read("1,,\n1,,\n1,,"), attack("1:1", "2:1", "column"));
    assert_eq!(read("Q,,Q\n,Q,\n,,Q"), attack("1:1", "1:3", "row"));
    assert_eq!(read("Q,\n,Q"), attack("1:1", "2:2", "diagonal"));
    assert_eq!(read("a1 a2"), attack("1:1", "2:1", "column"));
    assert_eq!(read("a1 b1"), attack("2:1", "2:2", "row"));
    assert_eq!(read(".Q..\n...Q\n....\n..Q."), ["row 3 has no queen"]);
}

#[test]
fn unreadable_input_names_its_line_after_the_boards_before_it() {
    let cases = [
        ("2 4 x 3", "line 2: \"x\" is not"),
        ("2 4 one 3", "line 2: \"one\" is not"),
        ("#N/A,4,1,3", "line 2: \"#N/A\" is not"),
        ("#REF!,4,1,3", "line 2: \"#REF!\" is not"),
        ("2 4 -1 3", "line 2: \"-1\" is not"),
        ("2 4 1.5 3", "line 2: \"1.5\" is not"),
        ("\r\n\r\nhello world", "line 4: \"hello\" is not"),
        ("2 4 1 9", "line 2: the queen of row 4 is off the board"),
        ("0 4 1 3", "line 2: the queen of row 2 is off the board"),
        ("2 4 1 99999999999999999999", "line 2: the queen of row 4 is off the board"),
        ("a1 c2", "line 2: c2 is off the 2 x 2 board"),
        ("a1 a1", "line 2: the square 2:1 is named twice"),
        (".Q..\n...Q\nQ...", "line 2: the grid is 4 squares wide, but has 3 rows"),
        (".Q..\n...Q.", "line 3: a row has 5 squares"),
        ("[2, 4,\n1, 3", "line 2: a bracket is never closed"),
        ("2 4 1 3)", "line 2: `)` closes no bracket"),
        ("8", "line 2: a lone 8 is not a board"),
        ("8\n2 4 1 3", "line 2: a lone 8 is not a board"),
        ("9999999999999", "line 2: this is no board within the limit"),
        (" Q  \n   Q", "line 2: spaces around a queen"),
        ("Q   \nQ   ", "line 2: spaces around a queen"),
        ("[1] 2 4 1 3", "line 2: brackets hold one square"),
        ("{0: 0, 1: 1, 2: 2, 3: 4}\n2 4 1 3", "line 2: this maps rows to columns"),
        ("4 . Q . .", "line 2: this mixes"),
        ("1 . . Q .", "line 2: this mixes"),
        (
            "(3, 2)",
            "line 2: the queen of row 1 is off the board: with 2 rows, columns run from 1 to 2; write",
        ),
        ("\0\0", "line 2: this is not text"),
    ];
    for (text, complaint) in cases {
        let read = read(&format!("3 1 4 2\n{text}"));
        assert!(
            read.len() == 2 && read[0] == "3 1 4 2" && read[1].starts_with(complaint),
            "{text:?} gave {read:?}"
        );
    }
    assert_eq!(read(""), ["line 1: there is no board in the input"]);
    assert_eq!(read("Just a title\n"), ["line 1: there is no board in the input"]);
    assert!(read("2 4 one 3\n2 4 1 3")[0].starts_with("line 1:"));
    assert!(read("Qa1 Qc2\n2 4 1 3")[0].starts_with("line 1: Qc2 is off"));
    assert!(read(",0,1,2,3\n0,1,3,0,2")[0].contains("heading of a table"));
    for row in ["[ ][Q][ ][ ]", "[Q][ ][ ][ ]", "[.][Q][.][.]"] {
        assert!(read(row).last().unwrap().contains("brackets hold one square"), "{row}");
    }
}

#[test]
fn endless_input_is_refused() {
    for byte in [b'7', b'Q', b'[', b' ', 0] {
        let mut checks = check(std::io::BufReader::new(std::io::repeat(byte)));
        assert!(checks.next().unwrap().is_err() && checks.next().is_none());
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn any_text_gives_true_verdicts_or_an_error(text in "([0-4]{1,4}|[ ,|\n]|[ \n]|[Q.]{1,4}|[a-d][1-4]|[\\[\\]{}:/=#é]|4294967295){0,24}") {
        let results: Vec<_> = check(text.as_bytes()).collect();
        prop_assert!(!results.is_empty());
        for board in results.into_iter().flatten().filter_map(|checked| checked.verdict.ok()) {
            prop_assert_eq!(Board::new(board.columns().to_vec()).map(|board| board.conflict()), Some(None));
        }
    }
}
