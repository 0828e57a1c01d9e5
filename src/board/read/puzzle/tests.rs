use proptest::prelude::*;

use crate::board::tests::{READABLE, constructed, written};
use crate::board::*;
use crate::testing::seeded;

fn read(text: &str, file: PuzzleFile) -> Result<Puzzle, String> {
    file.read(text.as_bytes()).map(|(puzzle, _)| puzzle).map_err(|error| error.to_string())
}

fn sized(n: Option<u32>) -> PuzzleFile {
    PuzzleFile { n, ..PuzzleFile::default() }
}

const SQUARES: [Square; 2] = [Square::new(1, 2), Square::new(3, 1)];

/// Puzzles that name [`SQUARES`], each with whether those are blocked squares or given queens.
const FORMS: &[(&str, bool)] = &[
    (
        "language ESSENCE' 1.0\n$ a comment [1, 1]\nletting n = 5\nletting init = [[1, 2],\n [3, 1]]",
        false,
    ),
    ("letting blocks\nbe [[2, 3], [4, 2]]\nletting n be 5", true),
    ("letting n be 5\nletting blocks be [[2, 3], [4, 2]]", true),
    ("% queen(1,1).\nqueen(2,3).\n%* a %* b *%\nqueen(5,5). *%\nqueen(4,2).\n#const n=5.", false),
    ("board(5). block(2,3..3;4,(2;2)). block(1,5..1).", true),
    ("#const n=5. board(n). block(2,3;4,2). block(1,n..1).", true),
    (r#"{"n": 5, "given": [[2, 3], [4, 2]], "blocked": []}"#, false),
    (r#"{"blocked": [[2, 3], [4, 2]], "n": 5}"#, true),
    (r#"{"n": 5.0, "given": [[2.0, 3], [4, 2.0]]}"#, false),
    (".,.,.,.,.,\n.,.,Q,.,.,\n.,.,.,.,.,\n.,Q,.,.,.,\n.,.,.,.,.,", false),
    ("5\n2:3 4:2", false),
    ("n = 5\nc4\nb2", false),
    ("0 3 0 2 0", false),
    ("[_, 3, _, 2, _]", false),
    ("_ _ _ _ _\n_ _ Q _ _\n_ _ _ _ _\n_ Q _ _ _\n_ _ _ _ _", false),
    ("5\n-----\n--♛--\n-----\n-♕---\n-----", false),
    (",,,,\n,,Q,,\n,,,,\n,Q,,,\n,,,,", false),
    ("5 . . . . .\n4 . . Q . .\n3 . . . . .\n2 . Q . . .\n1 . . . . .\n  a b c d e", false),
    (
        "+---------+\n| | | | | |\n| | |Q| | |\n| | | | | |\n| |Q| | | |\n| | | | | |\n+---------+",
        false,
    ),
    (r#"[".....", "..Q..", ".....", ".Q...", "....."]"#, false),
    ("5/2Q2/5/1Q3/5", false),
];

fn expected(is_blocked: bool) -> Puzzle {
    if is_blocked { Puzzle::new(5, &[], &SQUARES) } else { Puzzle::new(5, &SQUARES, &[]) }.unwrap()
}

#[test]
fn every_form_reads_the_same_however_it_is_saved() {
    for &(form, is_blocked) in FORMS {
        for text in [
            // ASP's `N` would be a variable.
            if form.contains("#const") {
                form.replace("queen", "Queen")
            } else {
                form.to_uppercase()
            },
            format!("\u{feff}{form}\r\n"),
            form.replace('\n', "\r"),
            form.replace('\n', "  \r\n\r\n"),
            form.to_owned(),
        ] {
            for n in [None, Some(5)] {
                assert_eq!(read(&text, sized(n)), Ok(expected(is_blocked)), "{text:?}");
            }
        }
    }
}

#[test]
fn every_board_that_is_printed_is_read_back() {
    for board in [1, 4, 9, 26].map(constructed) {
        for notation in READABLE {
            let puzzle = read(&written(notation, &board), sized(None)).unwrap();
            assert!(puzzle.solutions().unwrap().eq([board.clone()]), "{notation:?}: {puzzle:?}");
        }
    }
    assert_eq!(read("[]", sized(None)), Ok(Puzzle::default()));
}

#[test]
fn the_user_says_what_marks_and_bare_pairs_are() {
    let grid = ".....\n..*..\n.....\n.*...\n.....";
    for text in [grid, "0 0 0 0 0\n0 0 1.0 0 0\n0 0 0 0 0\n0 1 0 0 0\n0 0 0 0 0"] {
        assert!(read(text, sized(None)).unwrap_err().contains("line 2: '"));
        for marks in [Marks::Queens, Marks::Blocked] {
            let file = PuzzleFile { marks: Some(marks), ..sized(None) };
            assert_eq!(read(text, file), Ok(expected(marks == Marks::Blocked)));
        }
    }
    let blocked =
        PuzzleFile { is_blocked: true, reading: Some(Reading::PairsFrom0), ..sized(Some(5)) };
    for text in ["row,column\n1,2\n3,1", "[(1, 2), (3, 1)]"] {
        assert_eq!(read(text, blocked), Ok(expected(true)));
    }
    assert_eq!(read(grid, PuzzleFile { reading: None, ..blocked }), Ok(expected(true)));
}

#[test]
fn asp_is_read_as_clingo_reads_it_or_is_refused() {
    for (text, complaint) in [
        ("#const n=6. block(1,N).", "`N` is a variable"),
        ("board(6). block(1,2..n).", "`n` is not defined"),
        ("board(6). %* 50% done *% queen(1,1).", "never closed"),
    ] {
        assert!(read(text, sized(None)).unwrap_err().contains(complaint), "{text}");
    }
    let hidden = "board(5). block(2,3). %* 50% done *% queen(1,1).\n queen(2,2). *% block(4,2).";
    assert_eq!(read(hidden, sized(None)), Ok(expected(true)));
}

#[test]
fn what_is_not_understood_is_refused_with_its_line() {
    for (text, n, complaint) in [
        ("(2, 3), (4, 2)", Some(5), "--notation pairs-from-0"),
        ("2:3", None, "size is not stated"),
        ("board(6). queen(1,1).", Some(5), "size is 6, not 5"),
        ("queen(1,6).", Some(5), "(1, 6) is off"),
        ("#const n=8.\n:- queen(1,1).", None, "line 2: a fact"),
        ("#const n=8.\nqueen(1,1) :- a.", None, "line 2: a fact"),
        ("#const n=8. queen(1,1); queen(2,3).", None, "a fact"),
        ("#const n=8. block(1,n-1).", None, "not \"n-1\""),
        ("board(8). %* queen(1,1).", None, "never closed"),
        ("#const n=10000. block(1..n,1..n).", None, "at most 20000000"),
        ("letting n = 8\nletting forbidden = [[1, 1]]", None, "line 2: n, and one list"),
        ("letting n = 8\nletting init = [[0, 0]]\n[[1, 2]]", None, "line 3: n, and one list"),
        ("letting n = 8\nletting init =", None, "line 2: n, and one list"),
        (r#"{"n": 8, "walls": [[1, 1]]}"#, None, "keys n, given and blocked"),
        (r#"{"n": 8, "given": [[0, 1]]}"#, None, "counting from 1"),
        ("n = 8\nqueens: (1, 1)\nblocked: (2, 5)", None, "line 2: \"queens:\""),
        ("# blocked\n1:1", Some(8), "line 1: \"#\""),
        ("row,column\n1,2\n3,x\n4,8", Some(8), "line 3: \"x\" is not"),
        ("row,column\n1,2\n4,8\n3,", Some(8), "line 4: "),
        ("row,column\n1,2\n3,9\n4,8", Some(8), "line 3: (3, 9) is off"),
        ("Puzzle\nrow,column\n1,2", Some(8), "line 1: \"Puzzle\""),
        ("// mine\n{\"n\": 8}", None, "line 1: \"//\""),
        ("[[1, 8]]\n[[2, 5]]", Some(8), "not one list"),
        ("8 2\n1 1\n2 5", Some(8), "the size and the number"),
        ("1 1 2 5 3 8 4 6", Some(8), "attack each other"),
        ("2 4 1 3\n3 1 4 2", None, "line 2: a second list"),
        ("1 0 4 2 3", None, "a 0 may be"),
        ("2,,1,3", None, "an empty cell"),
        (",,8,,,3,,", Some(8), "an empty cell"),
        ("\t\t8\t\t\t3\t\t", Some(8), "an empty cell"),
        ("['', '', '8', '', '',\n '3', '', '']", Some(8), "an empty cell"),
        ("1,3,5,_,_,,,", None, "an empty cell"),
        (";2 4 1 3", None, "an empty cell"),
        ("8;;;;;;;", Some(8), "an empty cell"),
        ("8,,,,,,,\n1,8,,,,,,", None, "line 2: an empty cell"),
        ("8 8\n1 2\n3 5", Some(8), "height and width"),
        ("3 4\n5 1\n0 0", Some(8), "line 3: this may be a square, or the end"),
        ("Q...\n..-.\n....\n....", None, "'-' may be"),
        ("Q...\n...\n....\n....", None, "line 2: this row has 3"),
        ("", Some(5), "no puzzle"),
        ("board(10001).", None, "too large"),
    ] {
        let read = read(text, sized(n));
        assert!(read.as_ref().is_err_and(|error| error.contains(complaint)), "{text:?}: {read:?}");
    }
}

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn no_word_label_or_comment_makes_it_another_puzzle(
        form in 0..FORMS.len(),
        at: prop::sample::Index,
        is_sized: bool,
        extra in r#"(blocked|not|forbid|given|except|x|rows)[:=]?|"(walls|blocked)":|(#|%|\$|//|;|--) (no|blocked|from 0)\n|%\* a \*%|:-|block\(1\)\.|[a-p]{2,6}"#,
        gaps in ["[ \n]", "[ \n]"],
    ) {
        let (text, is_blocked) = FORMS[form];
        // Within a comment, a line's end would only uncover the rest of it.
        let is_open = |at: usize| text.rfind(['%', '$']).is_none_or(|last| at > last + text[last..].find('\n').unwrap_or(0));
        let places: Vec<usize> = text.match_indices([' ', '\n']).map(|(at, _)| at).filter(|&at| is_open(at)).chain([0, text.len()]).collect();
        let (before, after) = text.split_at(*at.get(&places));
        let text = format!("{before}{}{extra}{}{after}", gaps[0], gaps[1]);
        let read = read(&text, sized(is_sized.then_some(5)));
        prop_assert!(read.as_ref().map_or(true, |puzzle| *puzzle == expected(is_blocked)), "{text:?} gave {read:?}");
    }

    #[test]
    fn any_text_gives_a_puzzle_or_an_error(text in r#"([0-4]{1,2}|[ ,|\n]|[ \n]|[Q.]{1,4}|[a-d][1-4]|[\[\](){}:/=#é♛%*"_+-]|queen|letting n|4294967295){0,16}"#, n in prop::option::of(0..5u32)) {
        let read = read(&text, sized(n));
        prop_assert!(read.as_ref().map_or(true, |puzzle| n.is_none_or(|n| n == puzzle.n())));
    }
}
