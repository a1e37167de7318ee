<?php

declare(strict_types=1);

namespace Cassandra\Tests\Cluster\Client;

use Cassandra;
use Cassandra\Exception\RuntimeException;
use Cassandra\Testing\Node;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Process;

final class TopologyTest extends ClientTestCase
{
    public function testAnyContactPointLeadsToAllNodes(): void
    {
        $this->start(3, replicas: 1);
        $port = $this->cluster->node(1)->port();

        foreach (['localhost', "localhost:{$port}", $this->cluster->node(3)->address()] as $contactPoint) {
            $session = $this->builder()->withContactPoints($contactPoint)->withPort($port)->build()->connect('shop');
            $this->eventuallyCoordinators([1, 2, 3], $session);
        }
    }

    public function testAContactPointCanBeAnIpv6Address(): void
    {
        if (!str_contains((string) file_get_contents('/proc/net/if_inet6'), '00000000000000000000000000000001')) {
            self::markTestSkipped('This system has no IPv6 loopback address');
        }
        $node = Node::start(['--listen', '::1']);

        foreach (['::1', "[::1]:{$node->port}"] as $contactPoint) {
            $session = Cassandra::cluster()
                ->withContactPoints($contactPoint)
                ->withPort($node->port)
                ->build()
                ->connect();
            self::assertSame("[::1]:{$node->port}", $session->execute('SELECT key FROM system.local')->coordinator());
        }
    }

    public function testASilentContactPointDoesNotHoldUpAHealthyOne(): void
    {
        $this->start(2, replicas: 2);
        $this->cluster->node(1)->pause();

        $session = $this->builder()->withConnectTimeout(600)->build()->connect('shop', 20);

        self::assertSame([2], $this->coordinators($session));
    }

    public function testEveryContactPointsCauseIsReported(): void
    {
        $this->start(2, replicas: 1);
        $this->cluster->node(1)->pause();
        $this->cluster->node(2)->stop();

        $thrown = Expect::throws(
            RuntimeException::class,
            '',
            $this->builder()->withConnectTimeout(0.3)->build()->connect(...),
        );

        self::assertStringContainsString(
            "{$this->cluster->node(1)->address()}: no answer within",
            $thrown->getMessage(),
        );
        self::assertStringContainsString(
            "{$this->cluster->node(2)->address()}: Connection refused",
            $thrown->getMessage(),
        );
    }

    public function testNodesThatJoinAndLeaveAreFollowedAlsoAfterTheControlNodeIsKilled(): void
    {
        $this->start(3, replicas: 2);
        $session = $this->warm($this->builder()->withContactPoints($this->cluster->node(1)->address()), 3);

        $this->cluster->node(1)->kill();
        $this->eventuallyCoordinators([2, 3], $session);
        $this->cluster->node(1)->resume();
        $this->cluster->join('datacenter1', 'rack1');
        $this->eventuallyCoordinators([1, 2, 3, 4], $session);

        $this->cluster->node(2)->leave();
        $this->eventuallyCoordinators([1, 3, 4], $session);
    }

    public function testANodeIsLeftAloneWhileItIsReportedDownAndUsedWhenItIsAnnounced(): void
    {
        $this->start(3, replicas: 3);
        $session = $this->warm($this->builder()->withReconnectInterval(600), 3);

        $this->cluster->node(3)->isolate();
        $this->eventuallyCoordinators([1, 2], $session);

        $this->cluster->node(3)->resume();
        $this->eventuallyCoordinators([1, 2, 3], $session);
    }

    public function testNewReplicationIsRoutedByAtOnce(): void
    {
        $this->start(3, replicas: 1);
        $session = $this->warm($this->builder(), 3);
        self::assertCount(1, $this->coordinators($session, key: 7));

        $this->cluster
            ->session()
            ->execute("ALTER KEYSPACE shop WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 2}");

        Expect::eventually(fn() => count($this->coordinators($session, key: 7)) === 2, 'both replicas are used');
    }

    public function testWhenEveryNodeMovesTheNameIsResolvedAgain(): void
    {
        $hosts = tmpfile();
        $path = stream_get_meta_data($hosts)['uri'];
        fwrite($hosts, "127.0.0.1 cassandra.test\n");
        $loadKit = Process::loadKit();
        // PHP would bind the extension to the C library's resolver, unless it is loaded beforehand.
        preg_match('~/\S*cassandra\.so$~m', file_get_contents('/proc/self/maps'), $extension);

        // nss_wrapper answers name lookups from the file, which it reads again when its time has changed.
        $output = Process::php(<<<PHP
            putenv('LD_PRELOAD');
            {$loadKit}
            \$cluster = Cassandra\Testing\Cluster::start(2);
            \$session = \$cluster->builder()->withContactPoints('cassandra.test')->withPort(\$cluster->node(1)->port())->build()->connect();
            \$cluster->stop();
            file_put_contents('{$path}', "127.0.0.11 cassandra.test\\n");
            touch('{$path}', time() + 10);
            \$cluster->node(1)->restartAt('127.0.0.11');
            \$cluster->node(2)->restartAt('127.0.0.12');
            for (\$seen = []; count(\$seen) < 2;) {
                \$seen[strtok(\$session->execute('SELECT key FROM system.local')->coordinator(), ':')] = 1;
            }
            ksort(\$seen);
            echo implode(' ', array_keys(\$seen));
            PHP, [], ['LD_PRELOAD' => "libnss_wrapper.so {$extension[0]}", 'NSS_WRAPPER_HOSTS' => $path])->output();

        self::assertSame('127.0.0.11 127.0.0.12', $output);
    }

    public function testOnlyContactPointsAreUsedIfSoWished(): void
    {
        $this->start(3, replicas: 3);
        $listed = [$this->cluster->node(1)->address(), $this->cluster->node(3)->address()];
        $before = $this->cluster->node(2)->connectionsAccepted();

        $session = $this->builder()->withContactPoints(...$listed)->withContactPointsOnly()->build()->connect('shop');

        $this->eventuallyCoordinators([1, 3], $session);
        self::assertSame($before, $this->cluster->node(2)->connectionsAccepted());
    }

    public function testContactPointsAreTriedInARandomOrderOnlyIfThatIsOn(): void
    {
        $this->start(3, replicas: 1);
        $firstNodes = function (bool $isRandom): int {
            $cluster = $this
                ->builder()
                ->withRoundRobinLoadBalancingPolicy()
                ->withRandomizedContactPoints($isRandom)
                ->build();
            $first = static fn() => $cluster->connect()->execute('SELECT key FROM system.local')->coordinator();

            return count(array_unique(array_map($first, range(1, 60))));
        };

        self::assertSame([3, 1], [$firstNodes(true), $firstNodes(false)]);
    }
}
