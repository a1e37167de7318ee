<?php

declare(strict_types=1);

namespace Cassandra\Benches;

use Closure;
use RuntimeException;

/** One measurement of one client on one workload. Each is taken in a process of its own. */
final class Sample
{
    public function __construct(
        private readonly Workload $workload,
        private readonly Dataset $dataset,
        private readonly float $seconds,
    ) {}

    /** @return array<string, float> `wall` and `cpu` in µs per operation, or `memory` in MiB */
    public function take(Client|Limit $client): array
    {
        return match (true) {
            $this->workload === Workload::LoadMemory => ['memory' => self::residentMemory()],
            $this->workload === Workload::StreamMemory => ['memory' => $this->streamMemory($client)],
            $this->workload === Workload::PageMemory => $client instanceof Client
                ? ['memory' => $this->pageMemory($client)]
                : [],
            $client instanceof Limit => $this->time($client->step($this->workload)),
            default => $this->timeClient($client),
        };
    }

    private function timeClient(Client $client): array
    {
        $workload = $this->workload;
        if ($workload === Workload::Connect) {
            return $this->time($client->connectAndClose(...));
        }

        $statement = $client->prepare($workload->cql($this->dataset));
        $read = $workload->reader($client instanceof ExtensionClient);
        $calls = $workload->calls();
        $queries = $workload->queries($this->dataset);
        $step = match (true) {
            $workload->table() !== null => static fn(): int => $read($client->page($statement)),
            $workload === Workload::Bulk => static fn(): int => (int) $client->load($statement, $calls),
            $workload->isAsync() => static fn(): int => $client->executeAsync($statement, $calls),
            $workload === Workload::CqlString => static fn(): int => $client->query($queries),
            default => static fn(): int => $client->execute($statement, $calls),
        };
        $expected = $workload->isInsert() ? 0 : $workload->expectedSum();

        $times = $this->time(static fn() => self::check($step(), $expected));
        if ($workload->isInsert()) {
            self::check($client->query($queries), $workload->expectedSum());
        }

        return $times;
    }

    private function time(Closure $step): array
    {
        self::repeat($step, $this->seconds / 3);
        [$wall, $cpu] = [hrtime(true), self::cpuTime()];
        $operations = self::repeat($step, $this->seconds) * $this->workload->operations();

        return [
            'wall' => ((hrtime(true) - $wall) / 1000) / $operations,
            'cpu' => (self::cpuTime() - $cpu) / $operations,
        ];
    }

    /** The growth of the process while it holds a page, all of which it has read. */
    private function pageMemory(Client $client): float
    {
        $statement = $client->prepare($this->workload->cql($this->dataset));
        // The code that runs any query is resident before the page is asked for.
        $client->query([$this->dataset->selectUser(0)]);

        $before = self::residentMemory();
        $page = $client->page($statement);
        $sum = $this->workload->reader($client instanceof ExtensionClient)($page);
        $growth = self::residentMemory() - $before;
        self::check($sum, $this->workload->expectedSum());

        return $growth;
    }

    /** How far the process grows after its first pages, in ten million rows. Only canned replies have them in one result. */
    private function streamMemory(ExtensionClient $client): float
    {
        [$rows, $sizes] = [0, []];
        while (true) {
            $id = -1;
            foreach ($client->stream(
                $this->workload->cql($this->dataset) . ' /* endless */',
                Dataset::PAGE - 1,
            ) as $row) {
                // Each row follows the last, or starts the table again.
                self::check($row['id'] === 0 ? 0 : $row['id'] - $id - 1, 0);
                $id = $row['id'];
                if ((++$rows % 100_000) === 0) {
                    $sizes[] = self::residentMemory();
                }
                if ($rows === 10_000_000) {
                    return max($sizes) - $sizes[0];
                }
            }
        }
    }

    /** Returns the number of steps run, which is one at least. */
    public static function repeat(Closure $step, float $seconds): int
    {
        $end = hrtime(true) + ($seconds * 1e9);
        $steps = 0;
        do {
            $step();
            $steps++;
        } while (hrtime(true) < $end);

        return $steps;
    }

    private static function check(int $sum, int $expected): void
    {
        if ($sum !== $expected) {
            throw new RuntimeException("The values read add up to {$sum}, not {$expected}");
        }
    }

    /** User and system time of all threads, in µs. */
    public static function cpuTime(): int
    {
        $usage = getrusage();
        $seconds = $usage['ru_utime.tv_sec'] + $usage['ru_stime.tv_sec'];

        return ($seconds * 1_000_000) + $usage['ru_utime.tv_usec'] + $usage['ru_stime.tv_usec'];
    }

    private static function residentMemory(): float
    {
        // Unlike the kernel's running counter in /proc/self/status, this sum is exact.
        preg_match('/^Rss:\s+(\d+) kB/m', file_get_contents('/proc/self/smaps_rollup'), $match);

        return (int) $match[1] / 1024;
    }
}
