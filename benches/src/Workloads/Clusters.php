<?php

declare(strict_types=1);

namespace Cassandra\Benches\Workloads;

use Cassandra\Benches\Contestant;
use Cassandra\Benches\Dataset;
use Cassandra\Benches\OwnNode;
use Cassandra\Benches\Sample;
use Cassandra\Benches\Target;
use Cassandra\Benches\Workload;

/** Connecting, and learning the ring and the schema. */
final class Clusters
{
    private const TOKENS = 256;

    private const COLUMNS = 'k int, c int, a text, b bigint, d uuid, e timestamp, f set<text>, g map<text, int>';

    /** @return iterable<Workload> */
    public static function main(): iterable
    {
        yield new Workload(
            'connect',
            'connection',
            self::connect(...),
            Contestant::ALL,
            Target::inWallAndCpu(3, Contestant::C_EXTENSIONS),
        );
    }

    /** @return iterable<Workload> */
    public static function wide(): iterable
    {
        foreach ([100, 1000] as $size) {
            $node = new OwnNode(static fn(Dataset $dataset): iterable => [
                ...$dataset->statements(),
                ...array_map(
                    static fn(int $table): string => (
                        "CREATE TABLE {$dataset->keyspace}.t{$table} (" . self::COLUMNS . ', PRIMARY KEY (k, c))'
                    ),
                    range(1, $size),
                ),
            ]);
            // The tuned C extension has no schema.
            $measure = static fn(Sample $sample): array => self::schema($sample, $size);
            yield new Workload("schema-{$size}", 'table', $measure, [Contestant::Ours, Contestant::C], node: $node);
        }
        foreach ([10, 100] as $size) {
            $node = new OwnNode(self::replicatedTable(...), options: static fn(): array => self::ringOptions($size));
            $measure = static fn(Sample $sample): array => self::ring($sample, $size);
            yield new Workload("connect-nodes-{$size}", 'node', $measure, Contestant::EXTENSIONS, node: $node);
        }
    }

    public static function connect(Sample $sample): array
    {
        $isLimit = $sample->contestant === Contestant::Limit;

        return $sample->time($isLimit ? $sample->wire(...) : $sample->client()->connectAndClose(...), 1);
    }

    /** A new session reads the name and the type of every column. */
    private static function schema(Sample $sample, int $size): array
    {
        $cluster = $sample->client()->transientCluster;
        $keyspace = $sample->dataset->keyspace;
        $typeNames = strlen(implode('', ['int', 'int', 'text', 'bigint', 'uuid', 'timestamp', 'set', 'map']));

        return $sample->time(static function () use ($cluster, $keyspace, $size, $typeNames): void {
            $session = $cluster->connect();
            $schema = $session->schema();
            $sum = 0;
            foreach ($schema->keyspace($keyspace)->tables() as $table) {
                foreach ($table->columns() as $column) {
                    $sum += strlen($column->name()) + strlen(strtr($column->type()->name(), ['varchar' => 'text']));
                }
            }
            $session->close();
            Sample::check($sum, $size * (8 + $typeNames));
        }, $size);
    }

    /** A new session reads one row by its key, for which a token-aware client needs the ring. */
    private static function ring(Sample $sample, int $size): array
    {
        $cluster = $sample->client()->transientCluster;
        $cql = "SELECT v FROM {$sample->dataset->keyspace}.t WHERE k = ?";

        return $sample->time(static function () use ($cluster, $cql): void {
            $session = $cluster->connect();
            Sample::check($session->execute($session->prepare($cql), ['arguments' => [1]])->first()['v'], 2);
            $session->close();
        }, $size);
    }

    private static function replicatedTable(Dataset $dataset): iterable
    {
        $replication = "{'class': 'NetworkTopologyStrategy', 'replication_factor': 3}";
        yield "CREATE KEYSPACE {$dataset->keyspace} WITH replication = {$replication}";
        yield "CREATE TABLE {$dataset->keyspace}.t (k int PRIMARY KEY, v int)";
        yield "INSERT INTO {$dataset->keyspace}.t (k, v) VALUES (1, 2)";
    }

    /** @return list<string> */
    private static function ringOptions(int $size): array
    {
        $tokens = array_map(
            static fn(int $index): int => unpack('q', md5((string) $index, true))[1],
            range(1, $size * self::TOKENS),
        );

        return [
            "--nodes={$size}",
            ...array_map(
                static fn(array $own): string => '--initial-token=' . implode(',', $own),
                array_chunk($tokens, self::TOKENS),
            ),
        ];
    }
}
