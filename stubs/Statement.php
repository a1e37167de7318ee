<?php

declare(strict_types=1);

namespace Cassandra;

/** What a session can run, beside a CQL string. */
interface Statement {}
