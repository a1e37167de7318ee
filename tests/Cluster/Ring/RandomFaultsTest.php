<?php

declare(strict_types=1);

namespace Cassandra\Tests\Cluster\Ring;

use Cassandra\Exception\ReadTimeoutException;
use Cassandra\Exception\UnavailableException;
use Cassandra\Exception\WriteTimeoutException;
use Cassandra\Session;

final class RandomFaultsTest extends RingTestCase
{
    private const STEPS = 1200;

    private const KEYS = 12;

    /** @var array<int, Session> for the nodes that clients can reach */
    private array $sessions = [];

    /** @var array<int, string> by node */
    private array $faults = [];

    /** @var array<int, array<int, int|null>> for each key, what a read may give, by the step that wrote it */
    private array $possible = [];

    private array $tally = ['acknowledged' => 0, 'checked' => 0, 'unavailable' => 0, 'timed out' => 0];

    public static function seeds(): array
    {
        return [[1], [2], [3]];
    }

    protected function tearDown(): void
    {
        $this->sessions = [];
        parent::tearDown();
    }

    /** @dataProvider seeds */
    public function testAQuorumReadNeverMissesAnAcknowledgedQuorumWrite(int $seed): void
    {
        $this->start(5);
        mt_srand($seed);
        $this->possible = array_fill(1, self::KEYS, [0 => null]);
        for ($step = 1; $step <= self::STEPS; $step++) {
            if (($step % 300) === 0) {
                $this->changeMembership(join: ($step % 600) !== 0);
            } elseif (($step % 10) === 0) {
                $this->changeFault();
            }
            try {
                $this->request($step, mt_rand(1, self::KEYS));
            } catch (UnavailableException) {
                $this->tally['unavailable']++;
            } catch (ReadTimeoutException|WriteTimeoutException) {
                $this->tally['timed out']++;
            }
        }

        self::assertGreaterThan(
            5,
            min($this->tally),
            'The run had too few of some outcome: ' . json_encode($this->tally),
        );
    }

    private function request(int $step, int $key): void
    {
        $numbers = array_column($this->cluster->nodes(), 'number');
        $reachable = array_values(array_filter(
            $numbers,
            fn(int $node) => ($this->faults[$node] ?? 'isolate') === 'isolate',
        ));
        $node = $reachable[mt_rand(0, count($reachable) - 1)];
        $this->sessions[$node] ??= $this->cluster->node($node)->session($this->keyspace);
        $session = $this->sessions[$node];
        $options = ['consistency' => self::level('QUORUM'), 'timestamp' => $step, 'timeout' => 60];
        $choice = mt_rand(1, 10);
        if ($choice <= 5) {
            $this->possible[$key][$step] = $choice === 1 ? null : $step;
            $session->execute(
                $choice === 1 ? "DELETE FROM items WHERE k = {$key}" : "UPDATE items SET v = {$step} WHERE k = {$key}",
                $options,
            );
            $this->possible[$key] = array_slice($this->possible[$key], -1, preserve_keys: true);
            $this->tally['acknowledged']++;

            return;
        }
        $rows = $session->execute('SELECT k, v FROM items' . ($choice === 10 ? '' : " WHERE k = {$key}"), $options);
        $value = array_column(iterator_to_array($rows), 'v', 'k')[$key] ?? null;
        self::assertContains($value, $this->possible[$key], "Key {$key} at step {$step}");
        $this->tally['checked']++;
    }

    /** At most three nodes are faulty at once. Hints are mostly lost, or they would hide what the reads must do. */
    private function changeFault(): void
    {
        $nodes = $this->cluster->nodes();
        $node = count($this->faults) === 3
            ? $this->cluster->node(array_key_first($this->faults))
            : $nodes[mt_rand(0, count($nodes) - 1)];
        unset($this->sessions[$node->number]);
        if (isset($this->faults[$node->number])) {
            if (mt_rand(1, 4) > 1) {
                $this->cluster->dropHints();
            }
            $node->resume();
            unset($this->faults[$node->number]);

            return;
        }
        $fault = ['stop', 'kill', 'pause', 'slow', 'isolate', 'cutOff'][mt_rand(0, 5)];
        $this->faults[$node->number] = $fault;
        $fault === 'slow' ? $node->slow(1) : $node->{$fault}();
    }

    private function changeMembership(bool $join): void
    {
        [$this->faults, $this->sessions] = [[], []];
        $this->cluster->dropHints();
        $this->cluster->resume();
        $join ? $this->cluster->join() : $this->cluster->nodes()[mt_rand(0, 5)]->leave();
    }
}
