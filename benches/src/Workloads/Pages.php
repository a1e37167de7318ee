<?php

declare(strict_types=1);

namespace Cassandra\Benches\Workloads;

use Cassandra\Benches\Contestant;
use Cassandra\Benches\Dataset;
use Cassandra\Benches\OwnNode;
use Cassandra\Benches\PlainRow;
use Cassandra\Benches\Read;
use Cassandra\Benches\Sample;
use Cassandra\Benches\Target;
use Cassandra\Benches\Workload;
use Closure;

/** Many rows: a page, its rows as objects, and a whole table. */
final class Pages
{
    private const TIMES_BETTER = ['plain' => 4, 'rich' => 5, 'collections' => 5];

    private const PARTITION = 100;

    /** @return iterable<Workload> */
    public static function main(): iterable
    {
        foreach (self::TIMES_BETTER as $table => $ratio) {
            foreach (['one', 'all'] as $columns) {
                $measure = static fn(Sample $sample): array => self::page($sample, $table, $columns);
                yield new Workload(
                    "rows-{$table}-{$columns}",
                    'row',
                    $measure,
                    Contestant::ALL,
                    Target::inWallAndCpu($ratio),
                );
            }
        }
        foreach (array_keys(self::TIMES_BETTER) as $table) {
            $measure = static fn(Sample $sample): array => self::page($sample, $table, 'values');
            yield new Workload(
                "values-out-{$table}",
                'row',
                $measure,
                [...Contestant::WITHOUT_C, Contestant::Limit],
                Target::inWallAndCpu(10),
            );
        }
    }

    /** @return iterable<Workload> */
    public static function wide(): iterable
    {
        foreach ([500, 5000] as $size) {
            $node = new OwnNode(static fn(Dataset $dataset): iterable => $dataset->statements(['plain'], $size));
            yield new Workload(
                "objects-{$size}",
                'row',
                static fn(Sample $sample): array => self::objects($sample, $size),
                node: $node,
            );
        }
        foreach (['paging' => 100, 'scan' => Dataset::PAGE] as $name => $pageSize) {
            foreach ([5000, 50_000] as $size) {
                $node = new OwnNode(static fn(Dataset $dataset): iterable => [
                    ...$dataset->statements(['plain'], 0),
                    ...$dataset->inserts('plain', self::partitioned($size), self::PARTITION),
                ]);
                $measure = static fn(Sample $sample): array => self::table($sample, $size, $pageSize, $name === 'scan');
                yield new Workload("{$name}-{$size}", 'row', $measure, node: $node);
            }
        }
    }

    /** @param string $reading `one` column, `all`, or all as plain `values` */
    public static function page(Sample $sample, string $table, string $reading): array
    {
        $read = self::reader($table, $reading, $sample->isExtension());
        if ($sample->contestant === Contestant::Limit) {
            $rows = Dataset::rows($table);

            return $sample->time(static fn(): int => $read($rows), Dataset::PAGE);
        }
        $client = $sample->client(hasPlainValues: $reading === 'values');
        $statement = $client->prepare($sample->dataset->selectPage($table));
        $expected = self::reader($table, $reading, false)(Dataset::rows($table));

        return $sample->time(static fn() => Sample::check($read($client->page($statement)), $expected), Dataset::PAGE);
    }

    /** The loop that reads a page, for an extension or for those that give only scalars and arrays. */
    public static function reader(string $table, string $reading, bool $isExtension): Closure
    {
        return match (true) {
            $reading === 'one' => Read::oneColumn(...),
            $table === 'plain' => Read::plain(...),
            $table === 'collections' => Read::collections(...),
            !$isExtension => Read::rich(...),
            default => $reading === 'values' ? Read::richDateTimes(...) : Read::richObjects(...),
        };
    }

    private static function objects(Sample $sample, int $size): array
    {
        $client = $sample->client();
        $statement = $client->prepare($sample->dataset->selectPage('plain'));
        $read = $sample->contestant === Contestant::Ours
            ? static fn(): int => Read::objects($client->session->execute($statement, ['row_class' => PlainRow::class]))
            : static fn(): int => Read::intoObjects($client->page($statement));
        $expected = Read::plain(Dataset::rows('plain', $size));

        return $sample->time(static fn() => Sample::check($read(), $expected), $size);
    }

    /** The peers have no scan, and so page through one query. */
    private static function table(Sample $sample, int $size, int $pageSize, bool $mayScan): array
    {
        $client = $sample->client();
        $table = "{$sample->dataset->keyspace}.plain";
        $statement = $client->prepare("SELECT * FROM {$table}");
        $read = $mayScan && $sample->contestant === Contestant::Ours
            ? static fn(): int => Read::plain($client->session->scan($table))
            : static function () use ($client, $statement, $pageSize): int {
                $sum = 0;
                foreach ($client->pages($statement, $pageSize) as $page) {
                    $sum += Read::plain($page);
                }

                return $sum;
            };
        $expected = Read::plain(self::partitioned($size));

        return $sample->time(static fn() => Sample::check($read(), $expected), $size);
    }

    private static function partitioned(int $size): array
    {
        return array_map(
            static fn(array $row): array => ['bucket' => intdiv($row['id'], self::PARTITION)] + $row,
            Dataset::rows('plain', $size),
        );
    }
}
