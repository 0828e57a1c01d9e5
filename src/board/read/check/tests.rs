use proptest::prelude::*;

use crate::board::*;
use crate::testing::seeded;

/// Returns each verdict or error as text.
fn read(text: &str) -> Vec<String> {
    let words = |result: Result<Checked, ReadError>| match result {
        Ok(checked) => {
            checked.verdict.map_or_else(|flaw| flaw.to_string(), |board| board.to_string())
        }
        Err(error) => error.to_string(),
    };
    // A tiny buffer puts every token across a boundary.
    check(std::io::BufReader::with_capacity(3, text.as_bytes())).map(words).collect()
}

/// Ways to write the board `2 4 1 3`.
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
    "[(0, 1), (1, 3), (2, 0), (3, 2)]",
    "[[1,2],[2,4],[3,1],[4,3]]",
    "{{1, 2}, {2, 4}, {3, 1}, {4, 3}}",
    "[\n [\n  0,\n  1\n ],\n [1, 3],\n [2, 0],\n [3, 2]\n]",
    "(1, 2)\n(2, 4)\n(3, 1)\n(4, 3)",
    "1 2\n2 4\n3 1\n4 3",
    "Queen 1: (0, 1)\nQueen 2: (1, 3)\nQueen 3: (2, 0)\nQueen 4: (3, 2)",
    "{0: 1, 1: 3, 2: 0, 3: 2}",
    r#"[{"row": 0, "col": 1}, {"row": 1, "col": 3}, {"row": 2, "col": 0}, {"row": 3, "col": 2}]"#,
    "S = [1/2, 2/4, 3/1, 4/3] ;",
    "1-2 2-4 3-1 4-3",
    "b4 d3\na2 c1",
    "Answer: 1\nrow(1) queen(4,3) queen(1,2) queen(2,4) queen(3,1)\nSATISFIABLE\nModels : 1+\nTime : 0.003s (Solving: 0.00s)",
    "?- place(4, Cols).\nCols = [2, 4, 1, 3] ;\nfalse.",
    "q = array1d(1..4, [2, 4, 1, 3]);\n----------\n==========",
    "Solution 0, time = 0.031 s\n_ Q _ _\n_ _ _ Q\nQ _ _ _\n_ _ Q _\nThe number of boards found is: 10",
    "Solving (this may take a while\n2 4 1 3",
    "{0: 1, 1: 3, 2:\n 0, 3: 2}",
    "1) 2 4 1 3",
    "Solution #1: 2 4 1 3 # the first",
    "queens 2 4 1 3",
    "4\n2 4 1\n3",
    "0 1 0 0 0 0 0 1 1 0 0 0 0 0 1 0",
    ".Q.....QQ.....Q.",
    "⭘ ♕ ⭘ ⭘\n⭘ ⭘ ⭘ ♕\n♕ ⭘ ⭘ ⭘\n⭘ ⭘ ♕ ⭘",
    "⬜\u{fe0f}👑⬛⬜\n⬛⬜⬛👑\n👑⬛⬜⬛\n⬛⬜👑⬜",
    "~@~~\n~~~@\n@~~~\n~~@~",
    "# R # #\n# # # R\nR # # #\n# # R #",
    "F T F F\nF F F T\nT F F F\nF F T F",
    "- + - -\n- - - +\n+ - - -\n- - + -",
    "[ ][Q][ ][ ]\n[ ][ ][ ][Q]\n[Q][ ][ ][ ]\n[ ][ ][Q][ ]",
    "  --- --- --- ---\n |   | Q |   |   |\n  --- --- --- ---\n |   |   |   | Q |\n  --- --- --- ---\n | Q |   |   |   |\n  --- --- --- ---\n |   |   | Q |   |",
    "┌───┬───┬───┬───┐\n│   │ ♛ │   │   │\n├───┼───┼───┼───┤\n│   │   │   │ ♛ │\n│ ♛ │   │   │   │\n│   │   │ ♛ │   │\n└───┴───┴───┴───┘",
    "4 . Q . .\n3 . . . Q\n2 Q . . .\n1 . . Q .\n  a b c d",
    "  1 2 3 4\n1 . Q . . 1\n2 . . . Q 2\n3 Q . . . 3\n4 . . Q . 4\n  1 2 3 4",
    "    0   1   2   3\n  +---+---+---+---+\n0 |   | Q |   |   |\n1 |   |   |   | Q |\n2 | Q |   |   |   |\n3 |   |   | Q |   |",
    "  0 1 2 3\n0 0 1 0 0\n1 0 0 0 1\n2 1 0 0 0\n3 0 0 1 0",
    "     [,1] [,2] [,3] [,4]\n[1,]    0    1    0    0\n[2,]    0    0    0    1\n[3,]    1    0    0    0\n[4,]    0    0    1    0",
    "0 [0, 1, 0, 0]\n1 [0, 0, 0, 1]\n2 [1, 0, 0, 0]\n3 [0, 0, 1, 0]",
    "1 [2, 4, 1, 3]",
    "0 (1, 3, 0, 2)",
    "0 (0, 1, 0, 0)\n1 (0, 0, 0, 1)\n2 (1, 0, 0, 0)\n3 (0, 0, 1, 0)",
    "\"\",\"V1\",\"V2\",\"V3\",\"V4\"\n\"1\",0,1,0,0\n\"2\",0,0,0,1\n\"3\",1,0,0,0\n\"4\",0,0,1,0",
    "\u{1b}[1;32m2 4 1 3\u{1b}[0m",
    "4: 0 1 0 0\n3: 0 0 0 1\n2: 1 0 0 0\n1: 0 0 1 0",
    "[[0. 1. 0. 0.]\n [0. 0. 0. 1.]\n [1. 0. 0. 0.]\n [0. 0. 1. 0.]]",
    "0.000e+00 1.000e+00 0.000e+00 0.000e+00\n0.000e+00 -0.000e+00 0.000e+00 1.000e+00\n1.000e+00 0.000e+00 0.000e+00 0.000e+00\n0.000e+00 0.000e+00 1.000e+00 0.000e+00",
    "⎡0  1  0  0⎤\n⎢          ⎥\n⎢0  0  0  1⎥\n⎢          ⎥\n⎢1  0  0  0⎥\n⎢          ⎥\n⎣0  0  1  0⎦",
    " _ _ _ _\n|_|Q|_|_|\n|_|_|_|Q|\n|Q|_|_|_|\n|_|_|Q|_|",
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
    for one in ["1", "0", "Q", "a1", "[1]", "[(0, 0)]", "[[\"Q\"]]"] {
        assert_eq!(read(one), ["1"], "{one}");
    }
    assert_eq!(read("1\n1\n2 4 1 3"), ["1", "1", "2 4 1 3"]);
    for title in ["q1,q2,q3,q4", "A,B,C,D", "4 x 4", "4×4"] {
        assert_eq!(read(&format!("{title}\n2,4,1,3")), ["2 4 1 3"], "{title}");
    }
    assert_eq!(read("Solution: 1"), ["1"]);
    assert_eq!(read("rows\t1, 3, 5, 0,\n\t2, 4,"), ["2 4 6 1 3 5"]);
    assert_eq!(read("15863724\n04752613"), ["1 5 8 6 3 7 2 4"; 2]);
    assert_eq!(read(".Q..\n\n...Q\n\nQ...\n\n..Q."), ["2 4 1 3"]);
}

#[test]
fn an_invalid_board_names_its_flaw() {
    let attack =
        |a, b, line| vec![format!("the queens at {a} and {b} attack each other along a {line}")];
    assert_eq!(read("1 2 3 4"), attack("1:1", "2:2", "diagonal"));
    assert_eq!(read("[0, 2, 4, 6, 1, 3, 5, 7]"), attack("1:1", "8:8", "diagonal"));
    assert_eq!(read("2 4 1 2"), attack("1:2", "4:2", "column"));
    assert_eq!(read("1 1 1 1"), attack("1:1", "2:1", "column"));
    assert_eq!(read("0 0 0 0"), attack("1:1", "2:1", "column"));
    assert_eq!(read("0 1"), attack("1:1", "2:2", "diagonal"));
    assert_eq!(read("[1, 1]"), attack("1:1", "2:1", "column"));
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
        ("\r\n\r\n2 4 1 9", "line 4: the queen of row 4 is off the board"),
        ("0 4 1 3", "line 2: the queen of row 2 is off the board"),
        ("2 4 1 99999999999999999999", "line 2: the queen of row 4 is off the board"),
        ("a1 c2", "line 2: c2 is off the 2 x 2 board"),
        ("a1 a1", "line 2: the square 2:1 is named twice"),
        (".Q..\n...Q\nQ...", "line 2: the grid is 4 squares wide, but has 3 row"),
        (".Q..\n...Q.", "line 2: the grid is 4 squares wide, but has 1 row"),
        ("1Q2/3Q/x3/2Q1", "line 2: this starts as FEN does"),
        ("[2, 4,\n1, 3", "line 2: a bracket is never closed"),
        (" Q  \n   Q", "line 2: spaces around a queen"),
        ("Q   \nQ   ", "line 2: spaces around a queen"),
        ("[1] 2 4 1 3", "line 2: the first number may be a label"),
        ("1   2 4 1 3\n2   3 1 4 2", "line 2: the first number may be a label"),
        ("4\n2\n4\n1\n3", "line 2: the first number may be a label"),
        ("2 4 6\n1 3 3", "line 2: a queen is off the board or under attack, unless"),
        ("{0: 0, 1: 1, 2: 2, 3: 4}\n2 4 1 3", "line 2: (3, 4) is off the 4 x 4 board"),
        ("1 2 2 4 3 1 4 3", "line 2: as columns these are no solution, but as rows"),
        ("4 2 4 1 3 5 1 3 5 2 4", "line 2: as one board these are no solution"),
        ("[2, 4, 1, 3, 3, 1, 4, 2]", "line 2: as one board these are no solution"),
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
    assert_eq!(read("13579110246810"), ["line 1: there is no board in the input"]);
    assert_eq!(read("Just a title\n"), ["line 1: there is no board in the input"]);
    assert!(read("2 4 one 3\n2 4 1 3")[0].starts_with("line 1:"));
    assert!(read("Qa1 Qc2\n2 4 1 3")[0].starts_with("line 1: c2 is off"));
    assert!(read(",0,1,2,3\n0,1,3,0,2")[0].contains("may be a label"));
}

#[test]
fn text_is_passed_over_and_its_lines_are_named() {
    let mut checks =
        check("Searching\n2 4 1 3\n\nok\nall\n(3, 2)\nFound: 92\n92\n[3, 1, 4, 2]\nBye".as_bytes());
    assert_eq!(checks.by_ref().map(|checked| checked.unwrap().line).collect::<Vec<_>>(), [2, 9]);
    assert_eq!(checks.passed_over(), [1, 4, 5, 6, 7, 8, 10]);
}

#[test]
fn a_puzzle_is_a_board_only_if_every_queen_is_given() {
    for puzzle in [
        r#"{"n":4,"given":[[1,2]]}"#,
        r#"{"given":[[1,1]],"n":4}"#,
        r#"{"n":4,"blocked":[[1,2],[2,4],[3,1],[4,3]]}"#,
        "letting n = 4, letting init = [[0, 1], [1, 0]]",
    ] {
        assert_eq!(read(puzzle), ["line 1: there is no board in the input"], "{puzzle}");
    }
    assert_eq!(read(r#"{"n":4,"given":[[1,2],[2,4],[3,1],[4,3]],"blocked":[[1,1]]}"#), ["2 4 1 3"]);
}

#[test]
fn a_notation_settles_each_doubt() {
    let verdicts = |text: &str, reading: Reading| -> Vec<_> {
        check(text.as_bytes())
            .reading(Some(reading))
            .map(Result::unwrap)
            .map(|checked| (checked.n, checked.verdict.is_ok()))
            .collect()
    };
    assert_eq!(verdicts("1 2 4 1 3\n2 3 1 4 2", Reading::Numbered), [(4, true); 2]);
    assert_eq!(
        verdicts("1 2 4 1 3\n0 1 0\n2 1\nb2 a1", Reading::Columns),
        [(5, false), (3, false), (2, false)]
    );
    assert_eq!(verdicts("2 4 6\n1 3 3\n\n2\n4 1\n3", Reading::Wrapped), [(6, false), (4, true)]);
    assert_eq!(verdicts("1 2 2 4 3 1 4 3", Reading::Squares), [(4, true)]);
    assert_eq!(verdicts("1 2 3\n0 1 0\n0 1 0\n0 1 0", Reading::Grid), [(3, false)]);
    assert_eq!(verdicts("2 4 1 3\n1 2\n2 4\n3 1\n4 3", Reading::PairsFrom1), [(4, true)]);
}

#[test]
fn a_long_list_is_read_however_its_lines_are_cut() {
    for n in [200, 246, 2000, 60_000] {
        let columns: Vec<String> =
            construct(n).unwrap().map(|column| (column + 1).to_string()).collect();
        let wrapped = columns.chunks(17).map(|line| line.join(" ")).collect::<Vec<_>>().join("\n");
        for text in [
            columns.join("\n"),
            columns.join(" "),
            format!("{n}\n{wrapped}"),
            format!("x = [{wrapped}]"),
            wrapped,
        ] {
            assert!(read(&text) == [columns.join(" ")], "n = {n}: {text:.40}");
        }
    }
}

#[test]
fn endless_input_is_refused() {
    for byte in [b'7', b'Q', b'[', b' ', 0] {
        let mut checks = check(std::io::BufReader::new(std::io::repeat(byte)));
        assert!(checks.next().unwrap().is_err() && checks.next().is_none());
    }
    assert!(read(&"\n".repeat(1_000_002))[0].contains("no board within the limit"));
    assert!(check(&b"\xb3\xb0\xdb"[..]).next().unwrap().unwrap_err().reason.contains("UTF-8"));
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn any_text_gives_verdicts_or_an_error(text in "([0-4]{1,4}|[ ,|\n]|[ \n]|[Q.]{1,4}|[a-d][1-4]|[\\[\\](){}:/=#é♛-]|queen|4294967295){0,24}", reading in 0..14usize) {
        use Reading::*;
        let reading = [Columns, Numbered, Wrapped, Grid, Squares, PairsFrom0, PairsFrom1].get(reading).copied();
        prop_assert!(check(text.as_bytes()).reading(reading).count() > 0);
    }

    /// The expected verdict is computed here, from the columns that were written.
    #[test]
    fn a_board_is_never_given_the_wrong_verdict(columns in Just(vec![0, 1, 2, 3, 4]).prop_shuffle(), form in 0..6, base in 0..2u32, text in "(Done|Time: 3 ms|all good|n=5|)") {
        let queens = || (0..).zip(columns.iter().copied());
        let row = |column: u32, [blank, queen]: [&str; 2]| (0..5).map(|at| if at == column { queen } else { blank }).collect::<String>();
        let lines: Vec<String> = queens().map(|(at, column): (u32, u32)| match form {
            0 => format!("{} ", column + base),
            1 => format!("({}, {}) ", at + base, column + base),
            2 => format!("{} {}\n", at + base, column + base),
            3 => row(column, ["~", "@"]) + "\n",
            4 => format!("{} {}\n", at + base, row(column, ["0 ", "1 "])),
            _ => format!("{} |{}\n", 5 - at, row(column, ["   |", " Q |"])),
        }).collect();
        let is_solution = queens().all(|(a, b)| queens().all(|(c, d)| !Square::new(a, b).attacks(Square::new(c, d))));
        match &check(format!("{text}\n{}\n{text}", lines.concat()).as_bytes()).collect::<Vec<_>>()[..] {
            [Ok(checked)] => prop_assert_eq!((checked.verdict.is_ok(), checked.queens().map(|queen| queen.column).collect()), (is_solution, columns)),
            [Err(doubt)] => prop_assert!(!is_solution && doubt.reason.contains("--notation"), "{doubt}"),
            other => prop_assert!(false, "{other:?}"),
        }
    }
}

#[test]
fn double_spaced_squares_are_one_board() {
    for board in ["1,2\n2,4\n3,1\n4,3", "b4\nd3\na2\nc1", "(0, 1)\n(1, 3)\n(2, 0)\n(3, 2)"] {
        for line_end in ["\n\n", "\r\n\r\n\r\n"] {
            let twice = format!("{board}\n\n{board}\n").replace('\n', line_end);
            assert_eq!(read(&twice), ["2 4 1 3", "2 4 1 3"], "{twice:?}");
        }
    }
    // Only a blank line after every square makes a list double-spaced.
    assert_eq!(read("1:1\n\n1:2\n2:4\n3:1\n4:3\n\n1:1"), ["1", "2 4 1 3", "1"]);
    assert_eq!(read("1,1\n\n2,3\n\n3,5\n\n4,2\n\n5,4"), ["1 3 5 2 4"]);
}
