<?php

declare(strict_types=1);

namespace Cassandra\Benches\Workloads;

use Cassandra\Benches\Clients\Wire;
use Cassandra\Benches\Contestant;
use Cassandra\Benches\Dataset;
use Cassandra\Benches\OwnNode;
use Cassandra\Benches\Read;
use Cassandra\Benches\Sample;
use Cassandra\Benches\Target;
use Cassandra\Benches\Workload;

/** Small reads and writes: one at a time, pipelined and in batches. */
enum Requests: string
{
    case Read = 'read';
    case Insert = 'insert';
    case CqlString = 'string';
    case AsyncInsert = 'async-insert';
    case AsyncRead = 'async-read';
    case Bulk = 'bulk';

    /** @return iterable<Workload> */
    public static function main(): iterable
    {
        foreach (self::cases() as $case) {
            yield new Workload($case->value, 'request', $case->measure(...), Contestant::ALL, $case->targets());
        }
    }

    /** @return iterable<Workload> */
    public static function wide(): iterable
    {
        $node = new OwnNode(static fn(Dataset $dataset): iterable => $dataset->statements(['plain'], 0));
        foreach ([1, 10, 100, 1000] as $size) {
            yield new Workload(
                "batch-{$size}",
                'statement',
                static fn(Sample $sample): array => self::batch($sample, $size),
                node: $node,
            );
        }
    }

    public function measure(Sample $sample): array
    {
        $dataset = $sample->dataset;
        $calls = $this->calls();
        $ids = array_column($calls, 0);
        $queries = array_map($dataset->selectUser(...), $ids);
        $cql = $this->isInsert() ? $dataset->insertUser() : $dataset->selectUser('?');
        if ($sample->contestant === Contestant::Limit) {
            return $this->limit($sample, $cql, $calls, $queries);
        }

        $client = $sample->client();
        $statement = $client->prepare($cql);
        [$inputs, $run] = match ($this) {
            self::CqlString => [$queries, $client->query(...)],
            self::Read, self::Insert => [$calls, static fn(array $calls): int => $client->execute($statement, $calls)],
            self::Bulk => [$calls, static fn(array $calls): int => (int) $client->load($statement, $calls)],
            default => [$calls, static fn(array $calls): int => $client->executeAsync($statement, $calls)],
        };
        $sum = array_sum(array_map(static fn(int $id): int => Read::user(Dataset::row('users', $id)), $ids));
        $expected = $this->isInsert() ? 0 : $sum;

        $times = $sample->time(
            static fn() => Sample::check($run($inputs), $expected),
            count($calls),
            $this->isAsync() ? null : static fn(): int => $run([$inputs[0]]),
        );
        if ($this->isInsert()) {
            $users = array_unique($queries);
            Sample::check($client->query($users) * intdiv(count($queries), count($users)), $sum);
        }

        return $times;
    }

    /** A bare socket that sends ready-made frames. It decodes nothing, so all it checks is that no answer is an error. */
    private function limit(Sample $sample, string $cql, array $calls, array $queries): array
    {
        $wire = $sample->wire();
        $id = $wire->prepare($cql);
        $frames = $this === self::CqlString
            ? array_map(Wire::queryFrame(...), $queries)
            : array_map(
                static fn(array $arguments, int $stream): string => Wire::executeFrame($id, $arguments, $stream),
                $calls,
                array_keys($calls),
            );
        $count = count($frames);
        if ($this->isAsync()) {
            $all = implode('', $frames);

            return $sample->time(static fn(): string => $wire->exchange($all, $count), $count);
        }
        $step = static function () use ($wire, $frames): void {
            foreach ($frames as $frame) {
                $wire->exchange($frame);
            }
        };

        return $sample->time($step, $count, static fn(): string => $wire->exchange($frames[0]));
    }

    private static function batch(Sample $sample, int $size): array
    {
        [$client, $dataset] = [$sample->client(), $sample->dataset];
        $client->execute($client->prepare("TRUNCATE {$dataset->keyspace}.plain"), [[]]);
        $insert = $client->prepare($dataset->insertPlain());
        $rows = Dataset::rows('plain', $size);
        $calls = array_map(array_values(...), $rows);

        $times = $sample->time(static fn() => $client->batch($insert, $calls), $size);
        Sample::check(Read::plain($client->page($client->prepare($dataset->selectPage('plain')))), Read::plain($rows));

        return $times;
    }

    /** @return list<Target> */
    private function targets(): array
    {
        return match ($this) {
            self::AsyncInsert => Target::inWallAndCpu(4),
            self::AsyncRead => Target::inWallAndCpu(2.5),
            self::Bulk => Target::inWallAndCpu(6, Contestant::C_EXTENSIONS),
            default => [Target::timesBetter('cpu', 2), Target::nearTheLimit('wall', 1.25)],
        };
    }

    private function isAsync(): bool
    {
        return in_array($this, [self::AsyncInsert, self::AsyncRead, self::Bulk], true);
    }

    private function isInsert(): bool
    {
        return in_array($this, [self::Insert, self::AsyncInsert, self::Bulk], true);
    }

    /**
     * The arguments of each request in a step. Each process inserts users of its own, so that
     * reading them back shows that its writes arrived.
     *
     * @return list<list<mixed>>
     */
    private function calls(): array
    {
        $count = match ($this) {
            self::AsyncRead => 16,
            self::Bulk => 20 * Dataset::USERS,
            default => Dataset::USERS,
        };

        return array_map(
            fn(int $call): array => (
                $this->isInsert()
                    ? array_values(Dataset::row('users', (getmypid() * Dataset::USERS) + ($call % Dataset::USERS)))
                    : [$call]
            ),
            range(0, $count - 1),
        );
    }
}
