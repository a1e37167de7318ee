<?php

declare(strict_types=1);

namespace Cassandra\Tests\Cluster\Client;

use Cassandra;
use Cassandra\Exception;
use Cassandra\Session;

/** Steady load on six nodes, while each local one in turn is killed, paused, cut off and restarted. */
final class ChaosTest extends ClientTestCase
{
    private const DEADLINE = 5.0;

    private const QUORUM = ['consistency' => Cassandra::CONSISTENCY_LOCAL_QUORUM];

    private const KEYS = 20;

    /** By key: the last value whose write was acknowledged. */
    private array $acknowledged = [];

    /** By key: how many increments were acknowledged, and how many may have been applied. */
    private array $certain = [];

    private array $possible = [];

    private int $round = 0;

    public function testNothingIsLostDoubledMisdeliveredOrLate(): void
    {
        $this->start(['east' => 3, 'west' => 3], replicas: 3, timeout: 0.5);
        $builder = $this->builder()->withConstantSpeculativeExecutionPolicy(0.05)->withRequestTimeout(self::DEADLINE);
        $session = $this->warm($builder->withReconnectInterval(0.05), 3);
        [$this->acknowledged, $this->certain, $this->possible] = array_fill(0, 3, array_fill(1, self::KEYS, 0));
        $increments = [];

        foreach (['kill', 'pause', 'cutOff', 'restart'] as $fault) {
            foreach ([1, 2, 3] as $number) {
                $node = $this->cluster->node($number);
                for ($step = 0; $step < 6; ++$step) {
                    // A delay keeps requests in flight until the fault.
                    if ($step === 1) {
                        $node->slow(0.1);
                    }
                    $futures = $this->send($session, $increments);
                    match ($step) {
                        1 => $node->$fault(),
                        4 => $node->resume(),
                        default => null,
                    };
                    $this->check($futures);
                }
            }
        }

        foreach ($increments as [$k, $future]) {
            $this->settleIncrement($k, $future);
        }
        $this->cluster->repair();
        $all = ['consistency' => Cassandra::CONSISTENCY_ALL];
        $values = array_column(iterator_to_array($session->execute('SELECT k, v FROM items', $all)), 'v', 'k');
        $counts = array_column(iterator_to_array($session->execute('SELECT k, n FROM counts', $all)), 'n', 'k');
        foreach ($this->acknowledged as $k => $value) {
            self::assertGreaterThanOrEqual(max($value, 1), $values[$k]);
            self::assertGreaterThanOrEqual($this->certain[$k], $counts[$k]->toInt());
            self::assertLessThanOrEqual($this->certain[$k] + $this->possible[$k], $counts[$k]->toInt());
        }
        self::assertGreaterThan(0, array_sum($this->possible), 'The faults have met requests in flight');
    }

    private function send(Session $session, array &$increments): array
    {
        ++$this->round;
        $futures = [];
        foreach ($this->acknowledged as $k => $atLeast) {
            $read = $session->executeAsync('SELECT k, v FROM items WHERE k = ?', ['arguments' => [$k]] + self::QUORUM);
            $write = $session->executeAsync(self::WRITE, ['arguments' => [$this->round, $k], 'idempotent' => true]
            + self::QUORUM);
            $increments[] = [$k, $session->executeAsync(self::INCREMENT, ['arguments' => [$k]] + self::QUORUM)];
            $futures[$k] = [$read, $write, $atLeast];
        }

        return $futures;
    }

    private function check(array $futures): void
    {
        foreach ($futures as $k => [$read, $write, $atLeast]) {
            try {
                $row = $read->get(2 * self::DEADLINE)->first() ?? ['k' => $k, 'v' => 0];
                self::assertSame($k, $row['k']);
                self::assertGreaterThanOrEqual($atLeast, $row['v']);
                self::assertCount(0, $write->get(2 * self::DEADLINE));
                $this->acknowledged[$k] = $this->round;
            } catch (Exception\ReadTimeoutException|Exception\WriteTimeoutException $reported) {
                self::assertNotNull($reported->getNode());
            }
        }
    }

    private function settleIncrement(int $k, Cassandra\Future $future): void
    {
        try {
            $future->get(2 * self::DEADLINE);
            ++$this->certain[$k];
        } catch (Exception\RuntimeException $failure) {
            self::assertNotSame(0, $failure->getCode(), 'The request has outlived its deadline');
            $this->possible[$k] += (int) $failure->isOutcomeUnknown();
        }
    }
}
