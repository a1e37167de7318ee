<?php

declare(strict_types=1);

namespace Cassandra\Benches;

use Closure;

/** What is measured, and the targets for it. */
enum Workload: string
{
    case Read = 'read';
    case Insert = 'insert';
    case CqlString = 'string';
    case AsyncInsert = 'async-insert';
    case AsyncRead = 'async-read';
    case Bulk = 'bulk';
    case PlainOne = 'rows-plain-one';
    case PlainAll = 'rows-plain-all';
    case RichOne = 'rows-rich-one';
    case RichAll = 'rows-rich-all';
    case CollectionsOne = 'rows-collections-one';
    case CollectionsAll = 'rows-collections-all';
    case PlainAsValues = 'values-out-plain';
    case RichAsValues = 'values-out-rich';
    case CollectionsAsValues = 'values-out-collections';
    case Connect = 'connect';
    case PageMemory = 'memory-page';
    case LoadMemory = 'memory-load';
    case StreamMemory = 'memory-stream';

    /** @return list<Target> */
    public function targets(): array
    {
        $wallAndCpu = static fn(float $ratio, string ...$against): array => [
            new Target('wall', $ratio, $against),
            new Target('cpu', $ratio, $against),
        ];

        return match ($this) {
            self::Read, self::Insert, self::CqlString => [
                new Target('cpu', 2, ['c', 'php']),
                new Target('wall', 1 / 1.25, ['limit']),
            ],
            self::AsyncInsert, self::PlainOne, self::PlainAll => $wallAndCpu(4, 'c', 'php'),
            self::AsyncRead => $wallAndCpu(2.5, 'c', 'php'),
            self::RichOne, self::RichAll, self::CollectionsOne, self::CollectionsAll => $wallAndCpu(5, 'c', 'php'),
            self::Bulk => $wallAndCpu(6, 'c'),
            self::PlainAsValues, self::RichAsValues, self::CollectionsAsValues => $wallAndCpu(10, 'php'),
            self::StreamMemory => [],
            self::Connect => $wallAndCpu(3, 'c'),
            self::PageMemory => [new Target('memory', 4, ['c'])],
            self::LoadMemory => [new Target('memory', 1, ['c'])],
        };
    }

    /** The requests, rows or connections in one step. */
    public function operations(): int
    {
        return match (true) {
            $this->table() !== null => Dataset::PAGE,
            $this === self::Connect => 1,
            $this === self::AsyncRead => 16,
            $this === self::Bulk => 20 * Dataset::USERS,
            default => Dataset::USERS,
        };
    }

    /** The table of which a step reads one page, if it does. */
    public function table(): ?string
    {
        return match ($this) {
            self::PlainOne, self::PlainAll, self::PlainAsValues => 'plain',
            self::RichOne, self::RichAll, self::RichAsValues, self::PageMemory, self::StreamMemory => 'rich',
            self::CollectionsOne, self::CollectionsAll, self::CollectionsAsValues => 'collections',
            default => null,
        };
    }

    public function isAsync(): bool
    {
        return $this === self::AsyncInsert || $this === self::AsyncRead || $this === self::Bulk;
    }

    public function isInsert(): bool
    {
        return $this === self::Insert || $this === self::AsyncInsert || $this === self::Bulk;
    }

    /** Whether rows are read as plain values, which the C extension cannot do. */
    public function hasPlainValues(): bool
    {
        return str_starts_with($this->value, 'values-out-');
    }

    public function isFor(string $client): bool
    {
        return $this === self::StreamMemory ? $client === 'ours' : $client !== 'c' || !$this->hasPlainValues();
    }

    public function cql(Dataset $dataset): string
    {
        return match (true) {
            $this->table() !== null => $dataset->selectPage($this->table()),
            $this->isInsert() => $dataset->insertUser(),
            default => $dataset->selectUser('?'),
        };
    }

    /**
     * The arguments of each request in a step. Each process inserts users of its own, so that
     * reading them back shows that its writes arrived.
     *
     * @return list<list<mixed>>
     */
    public function calls(): array
    {
        $first = $this->isInsert() ? getmypid() * Dataset::USERS : 0;

        return array_map(
            fn(int $id): array => $this->isInsert() ? array_values(Dataset::row('users', $id)) : [$id],
            array_map(
                static fn(int $call): int => $first + ($call % Dataset::USERS),
                range(0, $this->operations() - 1),
            ),
        );
    }

    /** @return list<string> a query for each user that calls() reads or inserts */
    public function queries(Dataset $dataset): array
    {
        return array_map($dataset->selectUser(...), array_column($this->calls(), 0));
    }

    /** The loop that reads a page, for a client that gives objects or one that gives plain values. */
    public function reader(bool $objects): Closure
    {
        return match ($this) {
            self::PlainAll, self::PlainAsValues => Read::plain(...),
            self::RichAsValues => $objects ? Read::richDateTimes(...) : Read::rich(...),
            self::RichAll, self::PageMemory => $objects ? Read::richObjects(...) : Read::rich(...),
            self::CollectionsAll, self::CollectionsAsValues => Read::collections(...),
            default => Read::oneColumn(...),
        };
    }

    /** What reading the step's page, or its users, adds up to. */
    public function expectedSum(): int
    {
        if ($this->table() !== null) {
            return $this->reader(false)(Dataset::rows($this->table()));
        }

        return array_sum(array_map(static fn(array $arguments): int => Read::user(Dataset::row(
            'users',
            $arguments[0],
        )), $this->calls()));
    }
}
