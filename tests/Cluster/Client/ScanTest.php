<?php

declare(strict_types=1);

namespace Cassandra\Tests\Cluster\Client;

use Cassandra;
use Cassandra\Session;

/** On three nodes, two of which hold each row. */
final class ScanTest extends ClientTestCase
{
    private const ROWS = 600;

    private Session $session;

    protected function setUp(): void
    {
        $this->start(3, replicas: 2);
        $this->session = $this->warm($this->builder(), 3);
        $rows = array_map(static fn(int $k): array => [$k, $k], range(1, self::ROWS));
        $this->session->executeMany(self::WRITE, $rows, ['consistency' => Cassandra::CONSISTENCY_ALL]);
    }

    public function testEachRangeIsReadFromOneOfItsReplicas(): void
    {
        $addresses = static fn(array $nodes): array => array_map(static fn($node) => $node->address(), $nodes);
        $count = 0;
        foreach ($this->session->tokenRanges('items') as $range) {
            $this->cluster->clearReceived();
            $keys = array_column([...$this->session->scan('items', ranges: [$range], concurrency: 2)], 'k');
            $asked = $addresses(array_map($this->cluster->node(...), $this->receivers('token(')));

            self::assertNotEmpty($asked);
            self::assertSame([], array_diff($asked, $range['replicas']));
            foreach (array_slice($keys, 0, 2) as $key) {
                self::assertEqualsCanonicalizing(
                    $range['replicas'],
                    $addresses($this->cluster->replicas('shop', 'items', $key)),
                );
            }
            $count += count($keys);
        }
        self::assertSame(self::ROWS, $count);
    }

    /**
     * @testWith ["kill"]
     *           ["stop"]
     */
    public function testEveryRowComesOnceThoughANodeFails(string $fault): void
    {
        $keys = [];
        foreach ($this->session->scan('items', options: ['page_size' => 3]) as $index => $row) {
            $keys[] = $row['k'];
            if ($index === 100) {
                $this->cluster->node(1)->$fault();
            }
        }

        sort($keys);
        self::assertSame(range(1, self::ROWS), $keys);
    }

    public function testIdempotentBulkWritesSurviveANodeThatIsKilled(): void
    {
        $rows = function (): iterable {
            foreach (range(1, self::ROWS) as $k) {
                if ($k === 300) {
                    $this->cluster->node(2)->kill();
                }
                yield [-1, $k];
            }
        };

        $succeeded = $this->session->executeMany(self::WRITE, $rows(), ['idempotent' => true]);

        self::assertSame(self::ROWS, $succeeded);
    }
}
