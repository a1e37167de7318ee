<?php

declare(strict_types=1);

namespace Application;

use Cassandra\Testing\Node;
use PHPUnit\Framework\TestCase;

/** Runs outside the checkout, with nothing but an installed extension, node and library. */
final class InstalledTest extends TestCase
{
    public function testTheExtensionHasTheProjectsVersion(): void
    {
        self::assertSame(getenv('EXPECTED_VERSION'), phpversion('cassandra'));
    }

    public function testTheKitFindsTheNodeAndTheQuickStartRunsOnIt(): void
    {
        $node = Node::start();
        putenv("CASSANDRA_HOST={$node->host}");
        putenv("CASSANDRA_PORT={$node->port}");

        $this->expectOutputString(file_get_contents(__DIR__ . '/quickstart.txt'));

        require __DIR__ . '/quickstart.php';
    }

    public function testTheLibraryBringsTheStubs(): void
    {
        self::assertFileExists(__DIR__ . '/vendor/cassandra/library/stubs/Session.php');
    }
}
