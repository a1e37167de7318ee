<?php

declare(strict_types=1);

namespace Cassandra\Tests\Cluster\Production;

use Cassandra;
use Cassandra\Testing\Cluster;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Footprint;
use Cassandra\Tests\Support\Fpm;
use PHPUnit\Framework\TestCase;

/** php-fpm workers check their answers while nodes fail and requests die. `scripts/soak` runs it at full size. */
final class SoakTest extends TestCase
{
    /** It prints a word for each step that it has finished, and anything else only if something is wrong. */
    private const REQUEST = <<<'PHP'
        ['n' => $n, 'fate' => $fate] = array_map('intval', $_GET);
        $check = fn($rows, $expected) => ($rows[0]['v'] ?? null) === $expected || exit("WRONG for {$expected}: " . json_encode($rows->first()));
        $die = function () use ($fate) {
            echo 'dying ';
            ini_set('display_errors', '0');
            match ($fate % 5) {
                0 => exit,
                1 => throw new Error(),
                2 => str_repeat('x', 64 << 20),
                3 => [set_time_limit(60), posix_kill(getmypid(), 27), usleep(1000)],
                4 => Fiber::suspend(),
            };
        };
        $work = function () use ($builder, $n, $fate, $check, $die) {
            $session = $builder->withDefaultConsistency(Cassandra::CONSISTENCY_QUORUM)->withRequestTimeout(2)->build()->connect('soak');
            $echo = $session->executeAsync('SELECT (text) ? AS v FROM system.local', ['arguments' => ["question {$n}"]]);
            intdiv($fate, 5) === 0 && $die();
            $session->execute($session->prepare('INSERT INTO t (k, v) VALUES (?, ?)'), ['arguments' => [$n, "value {$n}"]]);
            echo 'written ';
            intdiv($fate, 5) === 1 && $session->execute('SELECT v FROM t WHERE k = ?', ['arguments' => [new class($die) {
                public function __construct(private $die) {}
                public function __toString(): string { ($this->die)(); }
            }]]);
            $check($session->execute('SELECT v FROM t WHERE k = ?', ['arguments' => [$n]]), "value {$n}");
            $check($echo->get(), "question {$n}");
            echo 'checked ';
        };
        try {
            (new Fiber($work))->start();
        } catch (Cassandra\Exception $e) {
            echo str_contains($e->getMessage(), 'Internal error') ? $e : 'failed ';
        }
        PHP;

    /** Of this many requests, ten die. */
    private const FATES = 200;

    private Cluster $cluster;

    private Fpm $fpm;

    /** @var array<string, int> */
    private array $counts = ['checked' => 0, 'dying' => 0, 'failed' => 0, 'faults' => 0];

    /** @var list<int> */
    private array $written = [];

    public function testNoAnswerIsWrongNoWriteIsLostAndNothingGrows(): void
    {
        [$workers, $requests, $seconds] = array_map(
            intval(...),
            explode(' ', getenv('CASSANDRA_SOAK') ?: '8 4000 600'),
        );
        $deadline = time() + $seconds;
        $warmUp = min(intdiv($requests, 4), 10_000);
        $this->start($workers);
        $sockets = fn() => max(array_map(static fn(Footprint $worker) => $worker->descriptors(
            'socket:',
        ), $this->fpm->workers()));
        // The listener, and whatever earlier tests have left for a child to inherit.
        Expect::eventually(fn() => count($this->fpm->workers()) === $workers, 'the workers have started');
        $inherited = $sockets();

        $this->serve(range(1, $warmUp), $workers, $deadline);
        $early = $this->footprints();
        $this->serve(range($warmUp + 1, $requests), $workers, $deadline);
        $late = $this->footprints();

        self::assertSame(array_keys($early), array_keys($late), 'The same workers are there');
        self::assertSame([], $this->fpm->complaints());
        self::assertSame([], array_diff($this->written, $this->stored()), 'Acknowledged writes that are lost');
        $growth = (array_sum($late) - array_sum($early)) / $workers;
        self::assertLessThan(512, $growth, 'Kibibytes gained by a worker');
        Expect::eventually(
            static fn() => ($sockets() - $inherited) <= 4,
            'a worker has a control connection and one for each node',
        );

        $report = $this->counts
        + ['written' => count($this->written), 'KiB gained' => $growth, 'connections' => $sockets() - $inherited];
        getenv('CASSANDRA_SOAK') && fwrite(STDERR, json_encode($report) . "\n");
        $served = $this->counts['checked'] + $this->counts['dying'] + $this->counts['failed'];
        self::assertSame($requests, $served, "Requests served within {$seconds} s");
        self::assertGreaterThan($requests / 2, $this->counts['checked']);
    }

    protected function tearDown(): void
    {
        unset($this->fpm, $this->cluster);
    }

    private function start(int $workers): void
    {
        $this->cluster = Cluster::start(3, timeout: 0.5);
        $session = $this->cluster->session();
        $session->execute(
            "CREATE KEYSPACE soak WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3}",
        );
        $session->execute('CREATE TABLE soak.t (k int PRIMARY KEY, v text)');
        $addresses = implode(',', array_map(static fn($node) => $node->address(), $this->cluster->nodes()));
        $this->fpm = new Fpm("\$builder = Cassandra::cluster()->withContactPoints('{$addresses}');", [
            'pm.max_children' => $workers,
            'php_admin_value[cassandra.log_level]' => 'CRITICAL',
        ]);
    }

    /** @param list<int> $numbers */
    private function serve(array $numbers, int $concurrency, int $deadline): void
    {
        $script = $this->fpm->script(self::REQUEST);
        for ($underWay = []; $numbers !== [] || $underWay !== [];) {
            $numbers = time() < $deadline ? $numbers : [];
            while (count($underWay) < $concurrency && ($n = array_pop($numbers)) !== null) {
                $underWay[$n] = $this->fpm->send($script, ['n' => $n, 'fate' => mt_rand(0, self::FATES - 1)]);
                ($n % 250) === 0 && $this->changeFault();
            }
            [$answered, $none] = [array_map(static fn($request) => $request->socket, $underWay), null];
            $answered === [] || stream_select($answered, $none, $none, 1);
            foreach (array_keys($answered) as $n) {
                $this->record($n, $underWay[$n]->body() ?? 'The worker died');
                unset($underWay[$n]);
            }
        }
        $this->cluster->resume();
    }

    /** One node at a time is faulty, so that there is always a quorum. */
    private function changeFault(): void
    {
        $this->cluster->resume();
        $this->cluster->clearReceived();
        $node = $this->cluster->node(mt_rand(1, 3));
        match (mt_rand(0, 6)) {
            0 => $node->stop(),
            1 => $node->kill(),
            2 => $node->dropConnections(),
            3 => $node->forgetPreparedStatements(),
            4 => $node->slow(0.01),
            5 => $node->on('INSERT', times: 5)->applyThenHangUp(),
            // Its answer comes after the request's deadline, when the worker is serving another.
            6 => $node->on('SELECT v', times: 1)->delay(2.2),
        };
        ++$this->counts['faults'];
    }

    private function record(int $n, string $output): void
    {
        if (!preg_match('/^(written )?(checked|dying|failed) $/', $output, $words)) {
            self::fail("Request {$n} printed: {$output}");
        }
        ++$this->counts[$words[2]];
        $words[1] === '' || ($this->written[] = $n);
    }

    /** @return array<int, int> each worker's kibibytes */
    private function footprints(): array
    {
        $workers = array_column($this->fpm->workers(), null, 'process');

        return array_map(static fn(Footprint $worker) => $worker->kibibytes(), $workers);
    }

    /** @return list<int> */
    private function stored(): array
    {
        $session = $this->cluster->builder()->withRequestTimeout(60)->build()->connect();
        $rows = $session->execute('SELECT k FROM soak.t', ['consistency' => Cassandra::CONSISTENCY_QUORUM]);
        for ($keys = []; $rows !== null; $rows = $rows->nextPage()) {
            array_push($keys, ...array_column(iterator_to_array($rows), 'k'));
        }

        return $keys;
    }
}
