<?php

declare(strict_types=1);

namespace Cassandra\Tests\Cluster\Client;

use Cassandra\Exception\TimeoutException;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Process;

final class PoolTest extends ClientTestCase
{
    public function testConnectingOpensTwoConnectionsAndOthersOpenWhenWanted(): void
    {
        $this->start(6, replicas: 1);
        $before = $this->cluster->connectionsAccepted();

        $session = $this->builder()->build()->connect('shop');
        self::assertSame(2, $this->cluster->connectionsAccepted() - $before);

        $this->eventuallyCoordinators([1, 2, 3, 4, 5, 6], $session);
        self::assertSame(7, $this->cluster->connectionsAccepted() - $before);
    }

    public function testMoreKeyspacesThanANodeHasPoolsConnectAtOnce(): void
    {
        $this->start(1, replicas: 1);
        $replication = "{'class': 'SimpleStrategy', 'replication_factor': 1}";
        foreach (range(1, 40) as $tenant) {
            $this->cluster->session()->execute("CREATE KEYSPACE tenant{$tenant} WITH replication = {$replication}");
        }
        $cluster = $this->builder()->withPersistentSessions()->build();
        $before = $this->cluster->connectionsAccepted();

        $futures = array_map(static fn(int $tenant) => $cluster->connectAsync("tenant{$tenant}"), range(1, 40));
        array_map(static fn($future) => $future->get(), $futures);

        self::assertSame(41, $this->cluster->connectionsAccepted() - $before);
    }

    public function testTheLeastBusyConnectionIsChosen(): void
    {
        $this->start(1, replicas: 1);
        $session = $this->builder()->withConnectionsPerHost(3)->build()->connect('shop');
        Expect::eventually(static fn() => $session->metrics()['stats']['total_connections'] === 3, 'the pool is full');
        $this->cluster->on('AS stuck', times: 2)->ignore();

        $session->executeAsync('SELECT v AS stuck FROM items');
        $session->executeAsync('SELECT v AS stuck FROM items');
        $this->coordinators($session);

        $used = fn(string $text) => array_unique(array_column($this->cluster->received($text), 'connection'));
        self::assertSame([2, 1], [count($used('AS stuck')), count(array_diff($used(self::READ), $used('AS stuck')))]);
        self::assertCount(1, $used(self::READ));
    }

    public function testAHundredThousandUnawaitedCallsAllSucceedInBoundedMemory(): void
    {
        $this->start(1, replicas: 1);

        $output = Process::php(<<<PHP
            \$session = Cassandra::cluster()->withContactPoints('{$this->cluster
        ->node(1)
        ->address()}')->build()->connect('shop');
            \$futures = [];
            for (\$k = 0; \$k < 100_000; ++\$k) {
                \$futures[] = \$session->executeAsync('UPDATE items SET v = 1 WHERE k = ?', ['arguments' => [\$k]]);
            }
            foreach (\$futures as \$future) \$future->get();
            echo \$session->execute('SELECT count(*) FROM items', ['timeout' => 60])->first()['count'], ' ', getrusage()['ru_maxrss'];
            PHP)->output();

        [$count, $kibibytes] = explode(' ', $output);
        self::assertSame('100000', $count);
        self::assertLessThan(200 << 10, (int) $kibibytes);
    }

    public function testAnOverloadedCallerWaitsNoLongerThanItsDeadline(): void
    {
        $this->start(1, replicas: 1);
        $session = $this->builder()->withRequestTimeout(0.2)->build()->connect('shop');
        $this->cluster->on('AS stuck', times: null)->ignore();
        for ($sent = 0; $sent < 2048; ++$sent) {
            $session->executeAsync('SELECT v AS stuck FROM items', ['timeout' => 600]);
        }

        $late = $session->executeAsync('SELECT v AS late FROM items');
        $hasty = static fn() => $session->execute('SELECT v AS late FROM items', ['timeout' => 0.01]);

        Expect::throws(TimeoutException::class, 'not sent within 10ms', $hasty, 0);
        Expect::throws(TimeoutException::class, 'before it could be sent', $late->get(...), 0x0100_000E);
        self::assertSame(0, $this->cluster->countReceived('AS late'));
        self::assertSame(1, $session->metrics()['stats']['exceeded_pending_requests_water_mark']);
        self::assertSame(2, $session->metrics()['stats']['total_connections'], 'The pool has grown under the load');
    }

    public function testAConnectionWithManyUnansweredRequestsIsReplaced(): void
    {
        $this->start(1, replicas: 1);
        $session = $this->builder()->withRequestTimeout(0.2)->build()->connect('shop');
        $this->cluster->on('AS stuck', times: null)->ignore();
        $futures = array_map(static fn() => $session->executeAsync('SELECT v AS stuck FROM items'), range(1, 256));
        Expect::throws(TimeoutException::class, 'timed out', end($futures)->get(...));

        $session->execute('SELECT v AS fresh FROM items', ['timeout' => 20]);

        $connection = fn(string $text) => $this->cluster->received($text)[0]->connection;
        self::assertNotSame($connection('AS stuck'), $connection('AS fresh'));
        self::assertSame(1, $session->metrics()['stats']['total_connections']);
    }

    public function testHeartbeatsKeepALiveConnectionAndCloseASilentOne(): void
    {
        $this->start(2, replicas: 2);
        $session = $this->warm($this->builder()->withConnectionHeartbeatInterval(1), 2);

        $this->cluster->node(2)->pause();

        Expect::eventually(static fn() => $session->metrics()['stats']['total_connections'] === 1, 'one is closed');
        self::assertSame([1], $this->coordinators($session));
        $this->cluster->node(2)->resume();
        $this->eventuallyCoordinators([1, 2], $session);
    }

    public function testTheKeepaliveDelayReachesTheSocketInSeconds(): void
    {
        $this->start(1, replicas: 1);
        $session = $this->builder()->withTCPKeepalive(60)->build()->connect('shop');
        $pattern = sprintf('/:%04X 01 \S+ 02:(\w+)/', $this->cluster->node(1)->port());

        Expect::eventually(static function () use ($pattern, &$timers): bool {
            return preg_match_all($pattern, file_get_contents('/proc/net/tcp'), $timers) === 2;
        }, 'both sockets have a keepalive timer');

        // In hundredths of a second.
        self::assertEqualsWithDelta([5000, 5000], array_map('hexdec', $timers[1]), 1000);
        $session->close();
    }

    public function testFiftyWorkersComeBackToARestartedNodeSpreadOutAndOnceEach(): void
    {
        $this->start(2, replicas: 2);
        $workers = array_map(fn() => $this->warm($this->builder(), 2), range(1, 50));
        $node = $this->cluster->node(2);
        $round = static fn() => array_map(static fn($worker) => $worker->execute('SELECT v FROM items'), $workers);
        $node->stop();
        $round();
        $round();
        $this->cluster->clearReceived();
        $before = $node->connectionsAccepted();

        $node->resume();
        Expect::eventually(static function () use ($round, $node, &$firstUse): bool {
            $round();
            $firstUse = array_column(array_reverse($node->received()), 'time', 'connection');

            return count($firstUse) >= 50;
        }, 'every worker uses the node again');

        self::assertSame(50, $node->connectionsAccepted() - $before);
        self::assertGreaterThan(0.1, max($firstUse) - min($firstUse));
    }

    public function testTheOnlyNodeIsUsedAgainAsSoonAsItIsBack(): void
    {
        $this->start(1, replicas: 1);
        $session = $this->builder()->withReconnectInterval(600)->build()->connect('shop');
        $this->cluster->stop();
        Expect::eventually(
            static fn() => (
                $session->executeAsync('SELECT v FROM items')
                && $session->metrics()['stats']['total_connections'] === 0
            ),
            'it is lost',
        );
        Expect::throws(\Cassandra\Exception\RuntimeException::class, 'Connection refused', fn() => $this->coordinators(
            $session,
        ));

        $this->cluster->resume();

        self::assertSame([1], $this->coordinators($session));
    }
}
