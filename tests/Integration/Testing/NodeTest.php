<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Testing;

use Cassandra\Testing\Node;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Process;
use PHPUnit\Framework\TestCase;
use RuntimeException;

final class NodeTest extends TestCase
{
    public function testNodesRunSideBySideWithTheirOwnData(): void
    {
        [$first, $second] = [Node::start(), Node::start()];
        $create = "CREATE KEYSPACE app WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}";
        $first->builder()->build()->connect()->execute($create);

        $find = "SELECT * FROM system_schema.keyspaces WHERE keyspace_name = 'app'";
        self::assertCount(1, $first->builder()->build()->connect()->execute($find));
        self::assertCount(0, $second->builder()->build()->connect()->execute($find));
    }

    public function testStopFreesThePortAndMayBeRepeated(): void
    {
        $node = Node::start();
        self::assertTrue(self::isListening($node->port));

        $node->stop();
        $node->stop();

        self::assertFalse(self::isListening($node->port));
    }

    public function testANodeEndsWithItsObject(): void
    {
        self::assertFalse(self::isListening(Node::start()->port));
    }

    public function testANodeEndsWithItsPhpProcessEvenIfThatIsKilled(): void
    {
        $process = self::runWithNode('echo $node->port; exec("kill -9 " . getmypid());');

        self::assertSame(137, $process->status);
        Expect::eventually(static fn() => !self::isListening((int) $process->stdout), 'the node is gone');
    }

    /** @requires extension pcntl */
    public function testAForkedChildLeavesItsParentsNodeRunning(): void
    {
        $process = self::runWithNode(<<<'PHP'
            if (pcntl_fork() === 0) {
                exit;
            }
            pcntl_wait($status);
            echo fsockopen($node->host, $node->port) ? 'listening' : 'gone';
            PHP);

        self::assertSame('listening', $process->output());
    }

    public function testAFailedStartGivesTheNodesOwnMessage(): void
    {
        $this->expectException(RuntimeException::class);
        $this->expectExceptionMessageMatches('/did not start: .*--no-such-option/s');

        Node::start(['--no-such-option']);
    }

    public function testAMissingProgramIsNamed(): void
    {
        $this->expectException(RuntimeException::class);
        $this->expectExceptionMessage('Cannot find no-such-node');

        Node::start(program: 'no-such-node');
    }

    private static function runWithNode(string $code): Process
    {
        return Process::php(Process::loadKit() . "\$node = Cassandra\\Testing\\Node::start(); {$code}");
    }

    private static function isListening(int $port): bool
    {
        return @fsockopen('127.0.0.1', $port) !== false;
    }
}
