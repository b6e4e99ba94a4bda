def test_score_counts_and_says_what_needs_suits(crib):
    assert crib("score", "5H 5C", "5S", "JD", "--starter", "5D", "--json").json["total"] == 29
    ran = crib("score", "555J", "--starter", "5")
    assert ran.out.startswith("28: fifteen two")
    assert "nobs need suits" in ran.err
