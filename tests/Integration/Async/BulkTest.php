<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Async;

use Cassandra\BatchStatement;
use Cassandra\Exception\BulkException;
use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Exception\InvalidQueryException;
use Cassandra\Exception\InvalidSyntaxException;
use Cassandra\Rows;
use Cassandra\SimpleStatement;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Gate;
use Cassandra\Tests\Support\IntegrationTestCase;
use Cassandra\Tests\Support\Proxy;
use Generator;
use Throwable;

final class BulkTest extends IntegrationTestCase
{
    private string $table;

    private string $insert;

    protected function setUp(): void
    {
        $this->table = self::createTable('k text PRIMARY KEY, v bigint');
        $this->insert = "INSERT INTO {$this->table} (k, v) VALUES (?, ?)";
    }

    public function testEveryKindOfStatementAndIterableIsRun(): void
    {
        $session = self::session();

        self::assertSame([1000, 2, 1, 1, 0], [
            $session->executeMany($this->insert, self::inputs(1000)),
            $session->executeMany($session->prepare($this->insert), ['x' => ['a', 1], ['v' => 2, 'k' => 'b']]),
            $session->executeMany(new SimpleStatement($this->insert), new \ArrayObject([['c', 3]])),
            $session->executeMany($this->insert, new \LimitIterator(new \ArrayIterator([['d', 4], ['e', 5]]), 0, 1)),
            $session->executeMany($this->insert, []),
        ]);
        $totals = $session->execute("SELECT count(*) AS n, sum(v) AS s FROM {$this->table}", ['plain_values' => true]);
        self::assertSame(['n' => 1004, 's' => 500_510], $totals->first());
    }

    public function testTheInputIsReadNoFurtherAheadThanTheConcurrency(): void
    {
        $gate = new Gate('key-1-');
        $session = $gate->proxy->builder()->build()->connect(self::keyspace());
        [$ended, $ahead] = [0, []];
        $inputs = static function () use ($gate, &$ended, &$ahead): Generator {
            foreach (self::inputs(40) as $number => $arguments) {
                $ahead[] = $number - $ended;
                if ($number === 5) {
                    $gate->open();
                }
                yield $arguments;
            }
        };
        $count = static function () use (&$ended): void {
            $ended++;
        };

        $session->executeMany($this->insert, $inputs(), concurrency: 5, onResult: $count);

        self::assertSame([40, 5], [$ended, max($ahead)]);
    }

    public function testOneSlowRequestHoldsUpNoOthers(): void
    {
        $proxy = new Proxy('return str_contains($body, "key-1-") ? "" : null;');
        $session = $proxy->builder()->withRequestTimeout(60)->build()->connect(self::keyspace());
        $order = [];
        $note = static function (int $key) use ($proxy, &$order): void {
            if (array_push($order, $key) === 19) {
                $proxy->hangUpOnAll();
            }
        };

        $succeeded = $session->executeMany($this->insert, self::inputs(20), null, 4, onFailure: $note, onResult: $note);

        self::assertSame([19, 20, 1], [$succeeded, count($order), end($order)]);
    }

    public function testTheTimeoutFailsARequestAndNotTheCall(): void
    {
        $proxy = new Proxy('return str_contains($body, "key-") ? "" : null;');
        $session = $proxy->builder()->withRequestTimeout(600)->build()->connect(self::keyspace());
        $insert = $session->prepare($this->insert);

        Expect::throws(
            BulkException::class,
            'at key 1: Request timed out after 50ms',
            static fn() => $session->executeMany($insert, self::inputs(1), ['timeout' => 0.05]),
        );
    }

    public function testProgressRisesToTheTotalsInFlatMemory(): void
    {
        [$reports, $used] = [[], []];

        self::session()->executeMany($this->insert, self::inputs(5000), concurrency: 100, onProgress: static function (
            int $succeeded,
            int $failed,
        ) use (&$reports, &$used): void {
            $reports[$succeeded] = $failed;
            $used[] = memory_get_usage();
        });

        self::assertGreaterThanOrEqual(25, count($reports));
        self::assertSame([5000, 0], [array_key_last($reports), max($reports)]);
        self::assertLessThan(20_000, max($used) - min($used));
    }

    public function testFailuresGoToTheCallbackByKeyAndTheRestIsWritten(): void
    {
        $inputs = [
            'good' => ['a', 1],
            'unfit' => ['b', 'x'],
            'refused' => ['', 1],
            7 => 'no array',
            'last' => ['c', 1],
        ];
        $failures = [];

        $succeeded = self::session()->executeMany($this->insert, $inputs, onFailure: static function (
            $key,
            Throwable $error,
        ) use (&$failures): void {
            $failures[$key] = $error::class;
        });

        self::assertEquals(
            [
                'unfit' => InvalidQueryException::class,
                'refused' => InvalidQueryException::class,
                7 => InvalidArgumentException::class,
            ],
            $failures,
        );
        self::assertSame([2, 2], [$succeeded, count(self::session()->execute("SELECT k FROM {$this->table}"))]);
    }

    public function testWithoutACallbackAFailureStopsTheInputAndAllThatWasReadIsAccountedFor(): void
    {
        $read = 0;
        $inputs = static function () use (&$read): Generator {
            while ($read < 100_000) {
                yield $read % 2 ? 'odd' : 'even' => [in_array(++$read, [11, 13], true) ? '' : "{$read}", 1];
            }
        };

        $thrown = Expect::throws(
            BulkException::class,
            "the first at key 'even': Key may not be empty",
            fn() => self::session()->executeMany($this->insert, $inputs(), concurrency: 8),
            0x0200_2200,
        );

        $failures = $thrown->getFailures();
        self::assertLessThan(100_000, $read);
        self::assertSame(array_fill(0, $read < 13 ? 1 : 2, 'even'), array_column($failures, 'key'));
        self::assertSame($thrown->getPrevious(), $failures[0]['error']);
        self::assertSame($read, $thrown->getSucceeded() + count($failures));
        self::assertCount($thrown->getSucceeded(), self::session()->execute("SELECT k FROM {$this->table}"));
    }

    public function testResultsComeByKeyWithTheOptionsApplied(): void
    {
        self::session()->executeMany($this->insert, [['a', 1], ['b', 2]], ['timestamp' => 77]);
        $found = [];

        self::session()
            ->executeMany(
                "SELECT v, writetime(v) AS t FROM {$this->table} WHERE k = ?",
                ['A' => ['a'], 'Z' => ['z']],
                ['plain_values' => true],
                onResult: static function (string $key, Rows $rows) use (&$found): void {
                    $found[$key] = $rows->first();
                },
            );

        ksort($found);
        self::assertSame(['A' => ['v' => 1, 't' => 77], 'Z' => null], $found);
    }

    public function testWhatTheProgramThrowsIsPassedOn(): void
    {
        $throw = static fn() => throw new \OverflowException('mine');
        $failing = static function () use ($throw): Generator {
            yield ['a', 1];
            $throw();
        };
        $unprintable = new class {
            public function __toString(): string
            {
                throw new \OverflowException('mine');
            }
        };

        foreach ([
            [$failing()],
            [[[$unprintable, 1]], 'onFailure' => static fn() => null],
            [self::inputs(3), 'onProgress' => $throw],
            [self::inputs(3), 'onResult' => $throw],
            [[['', 1]], 'onFailure' => $throw],
        ] as $arguments) {
            Expect::throws(\OverflowException::class, 'mine', fn() => self::session()
                ->executeMany($this->insert, ...$arguments));
        }
    }

    public function testAMistakeInTheCallIsThrownBeforeAnyInputIsRead(): void
    {
        $inputs = self::inputs(3);
        foreach ([
            [InvalidSyntaxException::class, '', ['INSERT ?', $inputs]],
            [InvalidArgumentException::class, 'statement must be', [new BatchStatement(), $inputs]],
            [InvalidArgumentException::class, 'between 1 and 2048', [$this->insert, $inputs, 'concurrency' => 0]],
            [InvalidArgumentException::class, '$argumentLists only', [$this->insert, $inputs, ['arguments' => [1]]]],
            [\TypeError::class, '?callable', [$this->insert, $inputs, 'onFailure' => 'missing']],
            [\TypeError::class, 'iterable', [$this->insert, new \stdClass()]],
        ] as [$class, $message, $arguments]) {
            Expect::throws($class, $message, static fn() => self::session()->executeMany(...$arguments));
        }
        self::assertSame(1, $inputs->key());
    }

    private static function inputs(int $count): Generator
    {
        for ($number = 1; $number <= $count; $number++) {
            yield $number => ["key-{$number}-", $number];
        }
    }
}
