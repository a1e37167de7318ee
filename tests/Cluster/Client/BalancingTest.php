<?php

declare(strict_types=1);

namespace Cassandra\Tests\Cluster\Client;

use Cassandra;
use Cassandra\BatchStatement;
use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Exception\RuntimeException;
use Cassandra\ExecutionProfile;
use Cassandra\Tests\Support\Expect;

/** On six nodes: 1 to 3 in `east`, and 4 to 6 in `west`. */
final class BalancingTest extends ClientTestCase
{
    private const AT_ONE = ['consistency' => Cassandra::CONSISTENCY_ONE];

    protected function setUp(): void
    {
        $this->start(['east' => ['r1', 'r2', 'r3'], 'west' => ['r1', 'r1', 'r2']], replicas: 2);
    }

    public function testEveryBoundStatementGoesFirstToALocalReplica(): void
    {
        $session = $this->warm($this->cluster->builder(), 3);
        $read = $session->prepare(self::READ);
        $composite = 'UPDATE pairs SET v = 1 WHERE b = ? AND a = ?';

        foreach (range(-100, 100) as $k) {
            $batch = new BatchStatement(Cassandra::BATCH_UNLOGGED);
            $batch->add('UPDATE items SET v = 0 WHERE k = 0');
            $batch->add(self::WRITE, [1, $k]);
            $text = str_repeat('é', abs($k) % 17) . 'x';
            $results = [
                [$session->execute($read, ['arguments' => [$k]]), 'items', [$k]],
                [$session->execute($batch), 'items', [$k]],
                [$session->execute($composite, ['arguments' => [$k, $text]]), 'pairs', [$text, $k]],
            ];
            foreach ($results as [$rows, $table, $key]) {
                $replicas = $this->cluster->replicas('shop', $table, ...$key);
                $local = array_filter($replicas, static fn($node) => $node->datacenter === 'east');
                self::assertContains($rows->coordinator(), array_map(static fn($node) => $node->address(), $local));
            }
        }

        self::assertSame([], $this->cluster->datacenter('west')->received());
        self::assertSame(0, $this->cluster->datacenter('west')->connectionsOpen());
    }

    public function testTheLoadOfOneKeyIsSharedByItsReplicasOrWithoutTokensByAll(): void
    {
        self::assertCount(2, $this->coordinators($this->warm($this->builder(), 3), key: 7));
        self::assertCount(3, $this->coordinators(
            $this->warm($this->builder()->withTokenAwareRouting(false), 3),
            key: 7,
        ));
    }

    public function testTheLocalDatacenterIsThatOfTheFirstContactPointThatAnswers(): void
    {
        $this->cluster->node(1)->stop();
        $listed = array_map(fn(int $number) => $this->cluster->node($number)->address(), [1, 5, 2, 3]);

        for ($worker = 0; $worker < 5; ++$worker) {
            $this->eventuallyCoordinators(
                [4, 5, 6],
                $this->builder()->withContactPoints(...$listed)->build()->connect('shop'),
            );
        }
    }

    public function testRoundRobinSpreadsRequestsEvenlyOverAllDatacenters(): void
    {
        $session = $this->warm($this->builder()->withRoundRobinLoadBalancingPolicy()->withTokenAwareRouting(false), 6);

        $this->coordinators($session);

        self::assertSame(array_fill(0, 6, 20), array_values(array_count_values($this->receivers(self::READ))));
    }

    public function testWithoutLocalNodesARequestFailsRatherThanLeaveItsDatacenter(): void
    {
        $session = $this->warm($this->builder(), 3);
        $this->cluster->datacenter('east')->kill();

        $thrown = Expect::throws(RuntimeException::class, 'No hosts', function () use ($session): void {
            // The first may still meet a connection as it is reset.
            $session->executeAsync('SELECT v FROM items', self::AT_ONE);
            Expect::eventually(static fn() => $session->metrics()['stats']['total_connections'] === 0, 'all are lost');
            $this->coordinators($session, self::AT_ONE);
        });

        foreach ([1, 2, 3] as $number) {
            self::assertStringContainsString("{$this->cluster->node($number)->address()}: ", $thrown->getMessage());
        }
        self::assertSame([], $this->cluster->datacenter('west')->received());
    }

    /**
     * @testWith [false]
     *           [true]
     */
    public function testRemoteNodesStandInOnlyAsConfigured(bool $forLocalLevels): void
    {
        $session = $this->warm(
            $this->builder()->withDatacenterAwareRoundRobinLoadBalancingPolicy('west', 2, $forLocalLevels),
            3,
        );
        self::assertSame([4, 5, 6], $this->coordinators($session, self::AT_ONE));

        $this->cluster->datacenter('west')->stop();

        $twoOfEast = fn() => count($used = $this->coordinators($session, self::AT_ONE)) === 2 && max($used) <= 3;
        Expect::eventually($twoOfEast, 'two nodes of the other datacenter serve');
        if ($forLocalLevels) {
            self::assertCount(2, $this->coordinators($session));
        } else {
            Expect::throws(RuntimeException::class, 'No hosts', fn() => $this->coordinators($session));
        }
    }

    public function testAnUnknownDatacenterIsNamedWithThoseThatExist(): void
    {
        $cluster = $this->builder()->withDatacenterAwareRoundRobinLoadBalancingPolicy('East', 0, false)->build();

        Expect::throws(
            RuntimeException::class,
            '"East"; the cluster has "east", "west"',
            $cluster->connect(...),
            0x0100_000A,
        );
    }

    public function testTheOwnRackIsPreferredUntilItIsDown(): void
    {
        $builder = $this->builder()->withRackAwareLoadBalancingPolicy('west', 'r2')->withTokenAwareRouting(false);
        $session = $builder->build()->connect('shop');
        $this->eventuallyCoordinators([6], $session);

        $this->cluster->node(6)->stop();

        $this->eventuallyCoordinators([4, 5], $session);
    }

    public function testAReplicaInAnotherRackComesBeforeTheOwnRack(): void
    {
        $session = $this->builder()->withRackAwareLoadBalancingPolicy()->build()->connect('shop');
        $this->eventuallyCoordinators([1, 2, 3], $session);

        foreach (range(1, 20) as $k) {
            $replicas = array_intersect(
                array_column($this->cluster->replicas('shop', 'items', $k), 'number'),
                [1, 2, 3],
            );
            sort($replicas);
            self::assertSame($replicas[0] === 1 ? [1] : $replicas, $this->coordinators($session, key: $k));
        }
    }

    public function testAllowAndDenyListsComposeWithTheOtherPolicies(): void
    {
        $host = fn(int $number) => $this->cluster->node($number)->host();
        $everywhere = fn() => $this->builder()->withRoundRobinLoadBalancingPolicy();

        foreach ([
            [[2, 3], $this->builder()->withBlackListHosts($host(1))],
            [[2, 5], $everywhere()->withWhiteListHosts("{$host(2)}, {$host(5)}")],
            [[1], $everywhere()->withWhiteListHosts('localhost')],
            [[4, 5, 6], $this->builder()->withBlackListDCs('east')],
            [[4, 6], $everywhere()->withWhiteListDCs('west')->withBlackListHosts($this->cluster->node(5)->address())],
        ] as [$expected, $builder]) {
            $this->cluster->clearReceived();
            $this->eventuallyCoordinators($expected, $builder->build()->connect('shop'));
            self::assertEqualsCanonicalizing($expected, array_unique($this->receivers(self::READ)));
        }
    }

    public function testASlowNodeIsAvoidedAndRegainsItsShare(): void
    {
        $session = $this->warm($this->cluster->builder(), 3);
        $slow = $this->cluster->node(2);
        $share = static function () use ($session, $slow): float {
            $read = static fn(int $k) => $session->execute(self::READ, ['arguments' => [$k]])->coordinator();

            return count(array_keys(array_map($read, range(1, 600)), $slow->address(), true)) / 600;
        };

        $slow->slow(0.05);
        self::assertLessThan(0.05, $share());

        $slow->resume();
        Expect::eventually(static fn() => $share() > 0.28, 'the node has a third of the requests again');
    }

    public function testAProfileHasItsOwnSettingsAndBalancing(): void
    {
        $reports = (new ExecutionProfile())
            ->withConsistency(Cassandra::CONSISTENCY_LOCAL_QUORUM)
            ->withDatacenterAwareRoundRobinLoadBalancingPolicy('west', 0, false);
        $session = $this->warm($this->builder()->withExecutionProfile('reports', $reports), 3);
        $reports->withConsistency(Cassandra::CONSISTENCY_ALL);

        $this->eventuallyCoordinators([4, 5, 6], $session, ['execution_profile' => 'reports']);
        $session->execute('SELECT v AS third FROM items', null, 'reports');
        $session->execute('SELECT v AS given FROM items', self::AT_ONE, 'reports');

        $this->cluster->assertReceived('AS third', 1, Cassandra::CONSISTENCY_LOCAL_QUORUM);
        $this->cluster->assertReceived('AS given', 1, Cassandra::CONSISTENCY_ONE);
        self::assertSame([1, 2, 3], $this->coordinators($session));
        $misspelt = static fn() => $session->execute('SELECT v FROM items', null, 'report');
        Expect::throws(
            InvalidArgumentException::class,
            "no execution profile 'report'; the cluster has 'reports'",
            $misspelt,
        );
    }
}
