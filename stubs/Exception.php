<?php

declare(strict_types=1);

namespace Cassandra;

/** Implemented by every exception of the driver. */
interface Exception {}
