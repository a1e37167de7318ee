<?php

declare(strict_types=1);

namespace Cassandra\Benches;

/** The tables and rows that the workloads read, and the sums that reading them must give. */
final class Dataset
{
    public const USERS = 256;

    public const PAGE = 5000;

    public const TABLES = ['users', 'plain', 'rich', 'collections'];

    private const PLAIN = 'name text, email text, score double, active boolean';

    private const COLUMNS = [
        'users' => 'id int PRIMARY KEY, age int, ' . self::PLAIN,
        'plain' => 'bucket int, id int, ' . self::PLAIN . ', PRIMARY KEY (bucket, id)',
        'rich' =>
            'bucket int, id int, owner uuid, created timestamp, views bigint, price decimal, '
                . self::PLAIN
                . ', PRIMARY KEY (bucket, id)',
        'collections' => 'bucket int, id int, tags set<text>, readings list<int>, counts map<text, int>, PRIMARY KEY (bucket, id)',
    ];

    public function __construct(
        public readonly string $keyspace,
    ) {}

    /**
     * Those that make the keyspace, and make and fill these tables.
     *
     * @param list<string> $tables
     * @param int $pageRows the rows of each table other than `users`
     * @return iterable<string>
     */
    public function statements(array $tables = [], int $pageRows = self::PAGE): iterable
    {
        $replication = "{'class': 'SimpleStrategy', 'replication_factor': 1}";
        yield "CREATE KEYSPACE {$this->keyspace} WITH replication = {$replication}";
        foreach ($tables as $table) {
            yield "CREATE TABLE {$this->keyspace}.{$table} (" . self::COLUMNS[$table] . ')';
            yield from $this->inserts($table, self::rows($table, $pageRows), $table === 'users' ? 1 : 100);
        }
    }

    /**
     * @param list<array<string, mixed>> $rows
     * @return iterable<string>
     */
    public function inserts(string $table, array $rows, int $batchSize): iterable
    {
        $insert = fn(array $row): string => "INSERT INTO {$this->keyspace}.{$table} JSON '" . json_encode($row) . "';";
        foreach (array_chunk($rows, $batchSize) as $batch) {
            yield 'BEGIN UNLOGGED BATCH ' . implode(' ', array_map($insert, $batch)) . ' APPLY BATCH';
        }
    }

    /** @param int|string $id a number, or the marker `?` */
    public function selectUser(int|string $id): string
    {
        return "SELECT id, age, name, email, score, active FROM {$this->keyspace}.users WHERE id = {$id}";
    }

    public function insertUser(): string
    {
        return "INSERT INTO {$this->keyspace}.users (id, age, name, email, score, active) VALUES (?, ?, ?, ?, ?, ?)";
    }

    public function insertPlain(): string
    {
        return "INSERT INTO {$this->keyspace}.plain (bucket, id, name, email, score, active) VALUES (?, ?, ?, ?, ?, ?)";
    }

    public function selectPage(string $table): string
    {
        return "SELECT * FROM {$this->keyspace}.{$table} WHERE bucket = 1";
    }

    /** @return list<array<string, mixed>> */
    public static function rows(string $table, int $pageRows = self::PAGE): array
    {
        $rows = [];
        for ($id = 0; $id < ($table === 'users' ? self::USERS : $pageRows); $id++) {
            $rows[] = self::row($table, $id);
        }

        return $rows;
    }

    /** @return array<string, mixed> */
    public static function row(string $table, int $id): array
    {
        $plain = [
            'name' => "User number {$id}",
            'email' => "user{$id}@example.com",
            'score' => (float) ($id % 100) + 0.5,
            'active' => ($id % 2) === 0,
        ];
        $key = ['bucket' => 1, 'id' => $id];
        $words = ['alpha', 'bravo', 'charlie', 'delta', "echo{$id}"];

        return match ($table) {
            'users' => ['id' => $id, 'age' => 18 + ($id % 60)] + $plain,
            'plain' => $key + $plain,
            'rich' => $key
                + $plain
                + [
                    'owner' => sprintf('%08x-9f3c-4b7e-a1d2-%012x', $id * 400_009, $id),
                    'created' => (1_700_000_000 + $id) * 1000,
                    'views' => 5_000_000_000 + $id,
                    'price' => sprintf('%d.%02d', $id + 1, 11 + (10 * ($id % 9))),
                ],
            'collections' => $key
                + [
                    'tags' => $words,
                    'readings' => range($id, $id + 4),
                    'counts' => array_combine($words, range($id, $id + 4)),
                ],
        };
    }
}
