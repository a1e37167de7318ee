<?php

declare(strict_types=1);

namespace Cassandra\Tests\Cluster\Production;

use Cassandra\Testing\Cluster;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Fpm;
use PHPUnit\Framework\TestCase;

final class IdleWorkerTest extends TestCase
{
    public function testItFollowsTheClusterToNodesThatItWasNeverToldOf(): void
    {
        $cluster = Cluster::start(2);
        $first = $cluster->node(1);
        $fpm = new Fpm(
            "\$session = Cassandra::cluster()->withContactPoints('{$first->address()}')->build()->connect();",
        );
        $code = 'echo $session->execute("SELECT key FROM system.local")->coordinator();';
        self::assertSame($first->address(), $fpm->run($code));
        $readsPeers = static fn($node) => static fn() => $node->countReceived('system.peers', internal: true) > 0;

        $cluster->clearReceived();
        $joined = $cluster->join($first->datacenter, $first->rack);
        Expect::eventually($readsPeers($first), 'the worker has heard of the new node');
        $cluster->clearReceived();
        $first->stop();
        Expect::eventually(
            $readsPeers($cluster->group($cluster->node(2), $joined)),
            'the control connection has moved',
        );

        Expect::eventually(static fn() => $fpm->run($code) === $joined->address(), 'the new node is used');
    }
}
