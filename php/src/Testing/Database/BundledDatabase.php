<?php

declare(strict_types=1);

namespace Cassandra\Testing\Database;

use Cassandra\Cluster\Builder;
use Cassandra\DefaultSession;
use Cassandra\Testing\Cluster;
use Cassandra\Testing\ClusterNode;
use Cassandra\Testing\Database;

/** @internal */
final class BundledDatabase extends Database
{
    /** @var list<string> */
    private readonly array $firstAddresses;

    protected function __construct(
        Script $script,
        private readonly Cluster $cluster,
    ) {
        parent::__construct($script);
        $this->firstAddresses = $this->addresses();
        $datacenters = array_map(static fn(ClusterNode $node): string => $node->datacenter, $cluster->nodes());
        $this->createKeyspace($cluster->node(1)->session(), $datacenters);
        $script->run($cluster->node(1)->session($this->keyspace), withSchema: true);
        $cluster->checkpoint();
        $cluster->reset();
    }

    public function session(): DefaultSession
    {
        return $this->cluster->session($this->keyspace);
    }

    public function builder(): Builder
    {
        return $this->cluster->builder();
    }

    public function cluster(): Cluster
    {
        return $this->cluster;
    }

    /** Not once a node has joined, left or moved, or the cluster has been shut down. */
    protected function reset(): bool
    {
        try {
            $this->cluster->reset();

            return $this->addresses() === $this->firstAddresses;
        } catch (\RuntimeException) {
            return false;
        }
    }

    protected function addresses(): array
    {
        return array_map(static fn(ClusterNode $node): string => $node->address(), $this->cluster->nodes());
    }
}
