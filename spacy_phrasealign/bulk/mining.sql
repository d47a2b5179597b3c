-- Texts are joined on at the end: DuckDB cannot spill an aggregate that holds them.
WITH found AS NOT MATERIALIZED (
    SELECT * FROM read_json($spool, format = 'newline_delimited', hive_partitioning = false,
        columns = {place: 'HUGEINT', phrase: 'TEXT', paraphrase: 'TEXT', phrase_label: 'TEXT',
        paraphrase_label: 'TEXT', score: 'DECIMAL(9, 6)', example_row: 'BIGINT',
        example_phrase: 'TEXT', example_paraphrase: 'TEXT'})
), by_label AS (
    SELECT phrase, paraphrase, count(*) AS n, sum(score) AS total, min(place) AS first
    FROM found GROUP BY phrase, paraphrase, phrase_label, paraphrase_label
), counted AS (
    SELECT sum(n)::BIGINT AS count, round(sum(total) / sum(n), 3) AS mean_score,
        arg_max(first, (n::HUGEINT << 80) - first) AS place
    FROM by_label GROUP BY phrase, paraphrase HAVING sum(n) >= $min_count
)
SELECT phrase, paraphrase, phrase_label, paraphrase_label, count, mean_score, example_row,
    example_phrase, example_paraphrase
FROM counted JOIN found USING (place) ORDER BY count DESC, phrase, paraphrase
