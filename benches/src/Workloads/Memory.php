<?php

declare(strict_types=1);

namespace Cassandra\Benches\Workloads;

use Cassandra\Benches\Contestant;
use Cassandra\Benches\Dataset;
use Cassandra\Benches\Read;
use Cassandra\Benches\Sample;
use Cassandra\Benches\Target;
use Cassandra\Benches\Workload;

/** Resident memory. */
final class Memory
{
    /** @return iterable<Workload> */
    public static function main(): iterable
    {
        $timesLess = static fn(float $ratio): array => [Target::timesBetter(
            'memory',
            $ratio,
            Contestant::C_EXTENSIONS,
        )];

        yield new Workload('memory-page', 'MiB', self::page(...), targets: $timesLess(4));
        yield new Workload('memory-load', 'MiB', self::load(...), Contestant::ALL, $timesLess(1));
        yield new Workload('memory-stream', 'MiB', self::stream(...), [Contestant::Ours], isRepeated: false);
    }

    /** The growth of the process while it holds a page, all of which it has read. */
    private static function page(Sample $sample): array
    {
        $client = $sample->client();
        $statement = $client->prepare($sample->dataset->selectPage('rich'));
        $read = Pages::reader('rich', 'all', $sample->isExtension());
        // The code that runs any query is resident before the page is asked for.
        $client->query([$sample->dataset->selectUser(0)]);

        $before = self::resident();
        $page = $client->page($statement);
        $sum = $read($page);
        $growth = self::resident() - $before;
        Sample::check($sum, Read::rich(Dataset::rows('rich')));

        return ['memory' => $growth];
    }

    private static function load(Sample $sample): array
    {
        $connection = $sample->contestant === Contestant::Limit ? $sample->wire() : $sample->client();
        $size = self::resident();
        unset($connection);

        return ['resident' => $size];
    }

    /** How far the process grows after its first pages, in ten million rows. Only canned replies have them in one result. */
    private static function stream(Sample $sample): array
    {
        $session = $sample->client()->session;
        $cql = $sample->dataset->selectPage('rich') . ' /* endless */';
        [$rows, $sizes] = [0, []];
        while (true) {
            $id = -1;
            foreach ($session
                ->execute($cql, ['page_size' => Dataset::PAGE - 1, 'plain_values' => true])
                ->stream() as $row) {
                // Each row follows the last, or starts the table again.
                Sample::check($row['id'] === 0 ? 0 : $row['id'] - $id - 1, 0);
                $id = $row['id'];
                if ((++$rows % 100_000) === 0) {
                    $sizes[] = self::resident();
                }
                if ($rows === 10_000_000) {
                    return ['memory' => max($sizes) - $sizes[0]];
                }
            }
        }
    }

    private static function resident(): float
    {
        // Unlike the kernel's running counter in /proc/self/status, this sum is exact.
        preg_match('/^Rss:\s+(\d+) kB/m', file_get_contents('/proc/self/smaps_rollup'), $match);

        return (int) $match[1] / 1024;
    }
}
